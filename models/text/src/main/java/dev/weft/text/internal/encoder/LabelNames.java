package dev.weft.text.internal.encoder;

import dev.weft.text.internal.folder.Config;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The labels of a classifier. */
public final class LabelNames {
    private LabelNames() {}

    /** Returns those of config.json in the order of the logits, with transformers' defaults where it names none. */
    public static List<String> of(Config config) {
        Config names = config.get("id2label");
        int count = names.isPresent()
                ? names.members().size()
                : config.get("num_labels").asCount(2);
        return IntStream.range(0, count)
                .mapToObj(id ->
                        names.isPresent() ? names.get(Integer.toString(id)).asString() : "LABEL_" + id)
                .toList();
    }

    /** Puts other labels in the members of a config.json, and takes out what was said of the old ones. */
    public static void put(List<String> labels, Map<String, Object> config) {
        Map<String, Object> names = new LinkedHashMap<>();
        Map<String, Object> ids = new LinkedHashMap<>();
        for (String label : labels) {
            names.put(Integer.toString(ids.size()), label);
            ids.put(label, ids.size());
        }
        config.keySet().removeAll(List.of("num_labels", "_num_labels", "problem_type"));
        config.put("id2label", names);
        config.put("label2id", ids);
    }
}
