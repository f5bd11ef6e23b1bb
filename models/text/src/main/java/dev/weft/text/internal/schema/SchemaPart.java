package dev.weft.text.internal.schema;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.Config;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value within a schema, which knows its place there. Each place has one object, so parts compare by identity. */
final class SchemaPart {
    private final @Nullable SchemaPart parent;
    private final String key;
    private final @Nullable Object value;
    private final Map<String, SchemaPart> children = new LinkedHashMap<>();

    private SchemaPart(@Nullable SchemaPart parent, String key, @Nullable Object value) {
        this.parent = parent;
        this.key = key;
        this.value = value;
        if (value instanceof Map<?, ?> members) {
            members.forEach(
                    (name, member) -> children.put(name.toString(), new SchemaPart(this, name.toString(), member)));
        } else if (value instanceof List<?> elements) {
            for (Object element : elements) {
                String index = Integer.toString(children.size());
                children.put(index, new SchemaPart(this, index, element));
            }
        }
    }

    static SchemaPart parse(String json) {
        return new SchemaPart(null, "#", Config.tree(json, "the schema"));
    }

    boolean isRoot() {
        return parent == null;
    }

    @Nullable
    Object value() {
        return value;
    }

    boolean is(Object constant) {
        return constant.equals(value);
    }

    /** Returns a member or an element, or null if there is none. */
    @Nullable
    SchemaPart get(String name) {
        return children.get(name);
    }

    Map<String, SchemaPart> members() {
        as(Map.class, "an object");
        return children;
    }

    List<SchemaPart> elements() {
        as(List.class, "an array");
        return List.copyOf(children.values());
    }

    String string() {
        return as(String.class, "a string");
    }

    BigDecimal number() {
        return JsonLiterals.decimal(as(Number.class, "a number"));
    }

    /** Returns a length. No answer is as long as the highest int, so that stands for all above it. */
    int count() {
        if (number().signum() < 0 || number().stripTrailingZeros().scale() > 0) {
            throw invalid("must be a whole number that is not negative");
        }
        return number().min(BigDecimal.valueOf(Integer.MAX_VALUE)).intValue();
    }

    /** Returns the part that this reference points at. */
    SchemaPart target() {
        if (!string().equals("#") && !string().startsWith("#/")) {
            throw unsupported("only a reference within the schema is followed, such as #/$defs/name");
        }
        SchemaPart part = this;
        while (part.parent != null) {
            part = part.parent;
        }
        String[] steps = unescapedPointer().split("/", -1);
        for (int i = 1; i < steps.length; i++) {
            part = part.get(steps[i].replace("~1", "/").replace("~0", "~"));
            if (part == null) {
                throw invalid("points at " + string() + ", which is not there");
            }
        }
        return part;
    }

    private String unescapedPointer() {
        try {
            return URLDecoder.decode(string().replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw invalid("has a broken escape");
        }
    }

    InvalidInputException invalid(String reason) {
        return new InvalidInputException("the schema's " + this + " " + reason);
    }

    UnsupportedModelException unsupported(String reason) {
        return new UnsupportedModelException("Weft cannot enforce the schema's " + this + ": " + reason + ".");
    }

    private <T> T as(Class<T> type, String description) {
        if (!type.isInstance(value)) {
            throw invalid("must be " + description);
        }
        return type.cast(value);
    }

    @Override
    public String toString() {
        return parent == null ? key : parent + "/" + key;
    }
}
