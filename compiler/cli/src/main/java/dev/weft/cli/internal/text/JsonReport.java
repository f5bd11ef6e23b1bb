package dev.weft.cli.internal.text;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.internal.graph.TensorType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A JSON object that keeps its members in order. Its values are text, numbers, and lists and maps of those. */
public final class JsonReport extends AbstractMap<String, @Nullable Object> {
    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    /** Describes a tensor, whose type may be unknown. A static size is a number, and a dynamic one is text. */
    public static JsonReport ofTensor(String name, @Nullable TensorType type) {
        JsonReport json = new JsonReport().with("name", name);
        if (type == null) {
            return json.with("dtype", null).with("shape", null);
        }
        List<Object> shape = type.shape().stream()
                .<Object>map(size -> size.isConstant() ? size.constant() : size.toString())
                .toList();
        return json.with("dtype", type.dtype().toString()).with("shape", shape);
    }

    public JsonReport with(String name, @Nullable Object value) {
        members.put(name, value);
        return this;
    }

    @Override
    public Set<Entry<String, @Nullable Object>> entrySet() {
        return members.entrySet();
    }

    @Override
    public String toString() {
        return print(members);
    }

    /** Returns the JSON of a map or a list, indented. */
    public static String print(Object value) {
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("")
                .withObjectEmptySeparator("");
        try {
            return JSON.builder()
                    .enable(JSON.Feature.WRITE_NULL_PROPERTIES, JSON.Feature.PRETTY_PRINT_OUTPUT)
                    .prettyPrinter(
                            new DefaultPrettyPrinter(separators).withObjectIndenter(new DefaultIndenter("  ", "\n")))
                    .build()
                    .asString(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
