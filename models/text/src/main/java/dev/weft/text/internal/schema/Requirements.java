package dev.weft.text.internal.schema;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that one value must satisfy: some schemas, with everything that their {@code $ref} and {@code allOf} bring in.
 *
 * @param decided the lists of alternatives of which one has been chosen, and is among the schemas
 */
record Requirements(Set<SchemaPart> schemas, Set<SchemaPart> decided) {
    static final Requirements NONE = new Requirements(Set.of(), Set.of());

    private static final int MAX_SCHEMAS = 128;
    private static final Set<String> GENERAL_KEYWORDS =
            Set.of("type", "enum", "const", "format", "$ref", "allOf", "anyOf", "oneOf");
    private static final Set<String> ANNOTATIONS = Set.of(
            "$schema",
            "$defs",
            "definitions",
            "$comment",
            "title",
            "description",
            "default",
            "examples",
            "deprecated",
            "readOnly",
            "writeOnly",
            "discriminator");

    /** Returns these requirements with further schemas, and refuses any keyword in those that is not enforced. */
    Requirements and(List<SchemaPart> more) {
        Set<SchemaPart> all = new LinkedHashSet<>(schemas);
        Deque<SchemaPart> open = new ArrayDeque<>(more);
        while (!open.isEmpty()) {
            SchemaPart schema = open.remove();
            if (schema.is(true) || !all.add(schema) || schema.is(false)) {
                continue;
            }
            if (all.size() > MAX_SCHEMAS) {
                throw schema.invalid("is one of more than " + MAX_SCHEMAS + " schemas that apply to one value");
            }
            schema.members().forEach((keyword, part) -> {
                switch (keyword) {
                    case "$ref" -> open.add(part.target());
                    case "allOf" -> open.addAll(part.elements());
                    default -> check(schema, keyword, part);
                }
            });
        }
        return new Requirements(all, decided);
    }

    private static void check(SchemaPart schema, String keyword, SchemaPart part) {
        boolean known = GENERAL_KEYWORDS.contains(keyword)
                || ANNOTATIONS.contains(keyword)
                || Stream.of(JsonType.values()).anyMatch(type -> type.keywords.contains(keyword))
                || keyword.startsWith("x-")
                || (keyword.equals("$id") && schema.isRoot())
                || (keyword.equals("uniqueItems") && part.is(false));
        if (!known) {
            throw part.unsupported(
                    "the keyword '" + keyword + "' is not implemented. Remove it, and check it afterwards");
        }
    }

    /** Returns the values that a keyword has in the schemas. */
    List<SchemaPart> all(String keyword) {
        List<SchemaPart> parts = new ArrayList<>();
        for (SchemaPart schema : schemas) {
            SchemaPart part = schema.get(keyword);
            if (part != null) {
                parts.add(part);
            }
        }
        return parts;
    }

    /** Returns the lists of alternatives of which none has been chosen. */
    List<SchemaPart> undecided() {
        return Stream.concat(all("anyOf").stream(), all("oneOf").stream())
                .filter(list -> !decided.contains(list))
                .toList();
    }

    Requirements choosing(SchemaPart alternatives, SchemaPart chosen) {
        Set<SchemaPart> more = new HashSet<>(decided);
        more.add(alternatives);
        return new Requirements(schemas, more).and(List.of(chosen));
    }

    Set<JsonType> types() {
        Set<JsonType> types = EnumSet.allOf(JsonType.class);
        all("type").forEach(type -> types.retainAll(JsonType.named(type)));
        types.removeIf(type -> schemas.stream().anyMatch(schema -> schema.is(false)));
        return types;
    }

    /** Returns whether any keyword bears on a type. */
    boolean restricts(JsonType type) {
        return type.keywords.stream().anyMatch(keyword -> !all(keyword).isEmpty());
    }

    /** Returns the values that every {@code enum} and {@code const} allows, by their spellings; null if there is none of these. */
    @Nullable
    Map<String, SchemaPart> listedValues() {
        List<List<SchemaPart>> lists = new ArrayList<>();
        all("enum").forEach(list -> lists.add(list.elements()));
        all("const").forEach(constant -> lists.add(List.of(constant)));
        Map<String, SchemaPart> common = null;
        for (List<SchemaPart> list : lists) {
            Map<String, SchemaPart> values = new HashMap<>();
            list.forEach(value -> values.put(JsonLiterals.spell(value.value()), value));
            if (common != null) {
                values.keySet().retainAll(common.keySet());
            }
            common = values;
        }
        return common;
    }

    int least(String keyword) {
        return all(keyword).stream().mapToInt(SchemaPart::count).max().orElse(0);
    }

    int most(String keyword) {
        return all(keyword).stream().mapToInt(SchemaPart::count).min().orElse(ByteRule.UNBOUNDED);
    }

    Set<String> requiredNames() {
        Set<String> names = new LinkedHashSet<>();
        all("required").forEach(list -> list.elements().forEach(name -> names.add(name.string())));
        return names;
    }

    /** Returns the names of the properties in the order of the schemas. */
    Set<String> names() {
        Set<String> names = new LinkedHashSet<>();
        all("properties")
                .forEach(properties -> names.addAll(properties.members().keySet()));
        names.addAll(requiredNames());
        return names;
    }

    Requirements property(String name) {
        return member("properties", name, "additionalProperties");
    }

    Requirements element(int index) {
        return member("prefixItems", Integer.toString(index), "items");
    }

    private Requirements member(String listKeyword, String key, String restKeyword) {
        List<SchemaPart> applying = new ArrayList<>();
        for (SchemaPart schema : schemas) {
            SchemaPart list = schema.get(listKeyword);
            SchemaPart listed = list == null ? null : list.get(key);
            SchemaPart member = listed != null ? listed : schema.get(restKeyword);
            if (member != null) {
                applying.add(member);
            }
        }
        return NONE.and(applying);
    }

    /** Returns whether no value that is generated for these requirements can satisfy the others. In doubt, it is false. */
    boolean excludes(Requirements others) {
        if (sharesNoValueWith(others)) {
            return true;
        }
        Set<JsonType> common = types();
        common.retainAll(others.types());
        if (!Set.of(JsonType.OBJECT).containsAll(common)) {
            return false;
        }
        boolean onlyNamed = !names().isEmpty() && undecided().isEmpty() && listedValues() == null;
        return (onlyNamed && !names().containsAll(others.requiredNames()))
                || requiredNames().stream().anyMatch(name -> property(name).sharesNoValueWith(others.property(name)));
    }

    private boolean sharesNoValueWith(Requirements others) {
        Map<String, SchemaPart> mine = listedValues();
        Map<String, SchemaPart> theirs = others.listedValues();
        return Collections.disjoint(possibleTypes(), others.possibleTypes())
                || (mine != null && theirs != null && Collections.disjoint(mine.keySet(), theirs.keySet()));
    }

    private Set<JsonType> possibleTypes() {
        Set<JsonType> types = types();
        Map<String, SchemaPart> values = listedValues();
        if (values != null) {
            types.retainAll(values.values().stream()
                    .map(value -> JsonType.of(value.value()))
                    .collect(Collectors.toSet()));
        }
        return types;
    }
}
