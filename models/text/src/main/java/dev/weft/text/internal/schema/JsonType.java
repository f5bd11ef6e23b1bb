package dev.weft.text.internal.schema;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of values, each with the keywords that bear on it alone. A number here is one that need not be whole. */
enum JsonType {
    NULL(),
    BOOLEAN(),
    INTEGER(),
    NUMBER("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    STRING("minLength", "maxLength", "pattern"),
    ARRAY("items", "prefixItems", "minItems", "maxItems"),
    OBJECT("properties", "required", "additionalProperties");

    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> keywords;

    JsonType(String... keywords) {
        this.keywords = List.of(keywords);
    }

    /** Returns the types that the value of the keyword {@code type} allows. */
    static Set<JsonType> named(SchemaPart type) {
        Set<JsonType> types = EnumSet.noneOf(JsonType.class);
        for (SchemaPart name : type.value() instanceof List ? type.elements() : List.of(type)) {
            types.add(Stream.of(values())
                    .filter(each -> name.is(each.name().toLowerCase(Locale.ROOT)))
                    .findFirst()
                    .orElseThrow(() -> name.invalid("is " + name.value() + ", which is no type of JSON")));
        }
        if (types.contains(NUMBER)) {
            types.add(INTEGER);
        }
        return types;
    }

    static JsonType of(@Nullable Object value) {
        if (value instanceof Number number) {
            return JsonLiterals.decimal(number).stripTrailingZeros().scale() > 0 ? NUMBER : INTEGER;
        }
        if (value instanceof Map || value instanceof List) {
            return value instanceof Map ? OBJECT : ARRAY;
        }
        return value == null ? NULL : value instanceof String ? STRING : BOOLEAN;
    }
}
