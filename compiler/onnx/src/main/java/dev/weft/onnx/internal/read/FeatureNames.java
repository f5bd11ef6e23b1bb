package dev.weft.onnx.internal.read;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Json;
import dev.weft.internal.io.JsonValue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** Reads the names of a model's columns from its metadata. That may hold anything, so nothing in it is an error. */
final class FeatureNames {
    private static final String KEY = "feature_names";
    private static final int MOST_BYTES = 1 << 22;

    private FeatureNames() {}

    /** Returns the names in one entry, which has none unless it has their key. */
    static List<String> read(Wire wire) throws IOException {
        String key = "";
        String value = "";
        while (wire.next()) {
            if (wire.field() == 1) {
                key = text(wire);
            } else if (wire.field() == 2 && key.equals(KEY)) {
                value = text(wire).strip();
            } else {
                wire.skip();
            }
        }
        if (!value.startsWith("[")) {
            return value.isEmpty()
                    ? List.of()
                    : Stream.of(value.split(",")).map(String::strip).toList();
        }
        try {
            byte[] object = ("{\"names\": " + value + "}").getBytes(StandardCharsets.UTF_8);
            return Json.parse(object, KEY).get("names").list(JsonValue::asString);
        } catch (InvalidInputException e) {
            return List.of();
        }
    }

    private static String text(Wire wire) throws IOException {
        int length = wire.length();
        if (length > MOST_BYTES) {
            wire.skipBytes(length);
            return "";
        }
        return new String(wire.bytes(length), StandardCharsets.UTF_8);
    }
}
