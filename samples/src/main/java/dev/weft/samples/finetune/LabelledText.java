package dev.weft.samples.finetune;

import dev.weft.error.InvalidInputException;
import dev.weft.io.ColumnLookup;
import dev.weft.io.Csv;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A row of the user's table. */
record LabelledText(String text, String label) {
    /** Reads two columns of a table, and tells of the rows that lack a text or a label. */
    static List<LabelledText> read(Path file, String textColumn, String labelColumn, Consumer<String> notices)
            throws IOException {
        Map<String, List<String>> columns = Csv.readTexts(file);
        List<String> texts = column(file, columns, textColumn, "--text");
        List<String> labels = column(file, columns, labelColumn, "--label");
        List<LabelledText> rows = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            if (!texts.get(i).isEmpty() && !labels.get(i).isEmpty()) {
                rows.add(new LabelledText(texts.get(i), labels.get(i)));
            }
        }
        if (rows.size() < texts.size()) {
            notices.accept(file + ": rows left out for lack of a text or a label: " + (texts.size() - rows.size()));
        }
        return rows;
    }

    private static List<String> column(Path file, Map<String, List<String>> columns, String name, String option) {
        List<String> names = List.copyOf(columns.keySet());
        return new ColumnLookup(names)
                .find(name)
                .map(position -> columns.get(names.get(position)))
                .orElseThrow(
                        () -> new InvalidInputException(file + " has no column '" + name + "'. Its first row names "
                                + names + ". Choose one with " + option + ", or add a row of names."));
    }
}
