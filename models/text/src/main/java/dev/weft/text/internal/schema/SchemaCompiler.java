package dev.weft.text.internal.schema;

import dev.weft.error.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns a JSON schema into a grammar, every text of which is valid under it. The grammar is narrower than the schema:
 * properties come in the schema's order, and an object that names its properties gets no others.
 */
public final class SchemaCompiler {
    private static final int MAX_LENGTH = 1 << 20;

    /** Lists of alternatives that apply together multiply. */
    private static final int MAX_SUBSCHEMAS = 10_000;

    private static final int MAX_EXCLUSIVE_OPTIONS = 256;

    /** Enough for a model to indent as it has learned to, and too little for it to lose itself in. */
    private static final ByteRule SPACE = ByteRule.choice(
            ByteRule.EMPTY,
            ByteRule.literal(" "),
            ByteRule.series(ByteRule.literal("\n"), ByteRule.anyOf(" \t").repeated(0, 24)));

    private static final ByteRule COMMA = ByteRule.series(ByteRule.literal(","), SPACE);
    private static final ByteRule COLON =
            ByteRule.series(ByteRule.literal(":"), ByteRule.literal(" ").optional());

    private final Map<Requirements, ByteRule> rules = new HashMap<>();
    private final Deque<Map.Entry<Requirements, ByteRule>> unfilled = new ArrayDeque<>();

    private SchemaCompiler() {}

    /** Returns the grammar of a schema, or refuses one that is malformed, impossible or has a keyword that is not enforced. */
    public static ByteRule compile(String schema) {
        if (schema.length() > MAX_LENGTH) {
            throw new InvalidInputException(
                    "the schema has " + schema.length() + " characters, and the limit is " + MAX_LENGTH);
        }
        SchemaCompiler compiler = new SchemaCompiler();
        ByteRule value = compiler.value(Requirements.NONE.and(List.of(SchemaPart.parse(schema))));
        while (!compiler.unfilled.isEmpty()) {
            Map.Entry<Requirements, ByteRule> next = compiler.unfilled.remove();
            next.getValue().parts.addAll(compiler.options(next.getKey()));
        }
        // Many vocabularies start a word with its space.
        ByteRule grammar = ByteRule.series(ByteRule.literal(" ").optional(), value);
        grammar.measure();
        if (grammar.shortest(0) == ByteRule.IMPOSSIBLE) {
            throw new InvalidInputException("no value can be written that satisfies the schema");
        }
        return grammar;
    }

    /** Returns a rule that is filled in later, so that a schema may refer to itself. */
    private ByteRule value(Requirements requirements) {
        if (rules.size() > MAX_SUBSCHEMAS) {
            throw new InvalidInputException(
                    "the schema has more than " + MAX_SUBSCHEMAS + " parts, once its alternatives are spelled out");
        }
        return rules.computeIfAbsent(requirements, key -> {
            ByteRule rule = ByteRule.choice(new ArrayList<>());
            unfilled.add(Map.entry(key, rule));
            return rule;
        });
    }

    private List<ByteRule> options(Requirements requirements) {
        if (!requirements.undecided().isEmpty()) {
            return alternatives(requirements, requirements.undecided().get(0));
        }
        ScalarRules scalars = new ScalarRules(requirements);
        Map<String, SchemaPart> listed = requirements.listedValues();
        if (listed != null) {
            return List.of(listed(listed, requirements, scalars));
        }
        Set<JsonType> types = requirements.types();
        // Whoever lists properties and names no type wants an object.
        if (requirements.all("type").isEmpty() && types.stream().anyMatch(requirements::restricts)) {
            types.removeIf(type -> !requirements.restricts(type));
        }
        if (types.contains(JsonType.NUMBER)) {
            types.remove(JsonType.INTEGER);
        }
        List<ByteRule> options = new ArrayList<>();
        for (JsonType type : types) {
            options.add(
                    switch (type) {
                        case NULL -> ByteRule.literal("null");
                        case BOOLEAN -> JsonLiterals.anyOf(List.of("true", "false"));
                        case INTEGER, NUMBER -> scalars.number(type == JsonType.INTEGER);
                        case STRING -> scalars.string();
                        case ARRAY -> array(requirements);
                        case OBJECT -> object(requirements);
                    });
        }
        return options;
    }

    private List<ByteRule> alternatives(Requirements requirements, SchemaPart list) {
        List<Requirements> options = list.elements().stream()
                .map(option -> requirements.choosing(list, option))
                .toList();
        if (requirements.all("oneOf").contains(list)) {
            if (options.size() > MAX_EXCLUSIVE_OPTIONS) {
                throw list.unsupported("it has more than " + MAX_EXCLUSIVE_OPTIONS + " options. Use anyOf");
            }
            for (int i = 0; i < options.size(); i++) {
                for (int j = 0; j < options.size(); j++) {
                    if (i != j && !options.get(i).excludes(options.get(j))) {
                        throw list.unsupported("a value of option " + i + " might fit option " + j
                                + " too. Use anyOf, or give each a required property with its own const");
                    }
                }
            }
        }
        return options.stream().map(this::value).toList();
    }

    /** Keeps the listed values that the other keywords allow. */
    private static ByteRule listed(Map<String, SchemaPart> values, Requirements requirements, ScalarRules scalars) {
        Set<JsonType> types = requirements.types();
        GrammarAutomaton.GrammarState strings = new GrammarAutomaton().start(scalars.string());
        List<String> kept = new ArrayList<>();
        values.forEach((spelling, value) -> {
            JsonType type = JsonType.of(value.value());
            boolean allowed = switch (type) {
                case INTEGER, NUMBER -> scalars.allows(value.number(), type == JsonType.INTEGER);
                case STRING ->
                    !requirements.restricts(type) || strings.after(spelling.getBytes(StandardCharsets.UTF_8)) != null;
                default -> {
                    if (requirements.restricts(type)) {
                        throw value.unsupported(
                                "it is spelled out, and one of " + type.keywords + " applies to it too");
                    }
                    yield true;
                }
            };
            if (allowed && types.contains(type)) {
                kept.add(spelling);
            }
        });
        return JsonLiterals.anyOf(kept);
    }

    private ByteRule array(Requirements requirements) {
        int least = requirements.least("minItems");
        int most = requirements.most("maxItems");
        int listed = requirements.all("prefixItems").stream()
                .mapToInt(list -> list.elements().size())
                .max()
                .orElse(0);
        // The first element has no comma before it, so it is spelled out even where no list gives it a schema.
        int spelledOut = Math.min(Math.max(1, listed), most);
        ByteRule rest = ByteRule.series(COMMA, value(requirements.element(listed)))
                .repeated(Math.max(0, least - spelledOut), most == ByteRule.UNBOUNDED ? most : most - spelledOut);
        for (int index = spelledOut - 1; index >= 0; index--) {
            rest = ByteRule.series(index == 0 ? ByteRule.EMPTY : COMMA, value(requirements.element(index)), rest);
            rest = index > 0 && index >= least ? rest.optional() : rest;
        }
        return enclosed("[", most == 0 ? ByteRule.NOTHING : rest, least == 0, "]");
    }

    private ByteRule object(Requirements requirements) {
        List<String> names = List.copyOf(requirements.names());
        if (names.isEmpty()) {
            ByteRule member = ByteRule.series(
                    StringRules.ofLength(0, ByteRule.UNBOUNDED), COLON, value(requirements.property("")));
            return enclosed(
                    "{",
                    ByteRule.series(member, ByteRule.series(COMMA, member).repeated(0, ByteRule.UNBOUNDED)),
                    true,
                    "}");
        }
        Set<String> required = requirements.requiredNames();
        // Going backwards, these are the members from one name on: with their comma, and as the first of the object.
        boolean anyRequired = false;
        ByteRule later = ByteRule.EMPTY;
        ByteRule first = ByteRule.NOTHING;
        for (int index = names.size() - 1; index >= 0; index--) {
            String name = names.get(index);
            ByteRule from = ByteRule.series(
                    ByteRule.literal(JsonLiterals.spell(name)), COLON, value(requirements.property(name)), later);
            first = required.contains(name) ? from : ByteRule.choice(from, first);
            anyRequired |= required.contains(name);
            later = anyRequired
                    ? ByteRule.series(COMMA, first)
                    : ByteRule.series(COMMA, first).optional();
        }
        return enclosed("{", first, required.isEmpty(), "}");
    }

    private static ByteRule enclosed(String opening, ByteRule content, boolean mayBeEmpty, String closing) {
        ByteRule spaced = ByteRule.series(SPACE, content, SPACE);
        return ByteRule.series(
                ByteRule.literal(opening), mayBeEmpty ? spaced.optional() : spaced, ByteRule.literal(closing));
    }
}
