package dev.weft.internal.io.graph;

import dev.weft.internal.io.Limits;
import dev.weft.internal.size.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A JSON object under construction, whose members keep their order. */
final class Members {
    private final Map<String, Object> members = new LinkedHashMap<>();

    Members put(String key, Object value) {
        members.put(key, value);
        return this;
    }

    Members put(String key, Enum<?> constant) {
        return put(key, constant.name().toLowerCase(Locale.ROOT));
    }

    Members put(String key, Size size) {
        return put(key, SizeJson.encode(size));
    }

    Members putShape(List<Size> shape) {
        Limits.checkRank(shape.size());
        return put("shape", shape.stream().map(SizeJson::encode).toList());
    }

    Members putSizes(String key, Map<String, Size> sizes) {
        Members named = new Members();
        sizes.forEach(named::put);
        return put(key, named.toMap());
    }

    Map<String, Object> toMap() {
        return members;
    }
}
