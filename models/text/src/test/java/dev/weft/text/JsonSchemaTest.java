package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.schema.JsonConstraint;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonSchemaTest {
    private static final int PLENTY = 10_000;

    @TempDir
    Path folder;

    /** A schema, with texts that must be possible under it and texts that must not. */
    record SchemaCase(JsonSchema schema, List<?> valid, List<?> invalid) {}

    static List<SchemaCase> cases() throws IOException {
        List<SchemaCase> cases = new ArrayList<>();
        for (Object each : JSON.std.listFrom(JsonSchemaTest.class.getResource("/schemas/cases.json"))) {
            Map<?, ?> members = (Map<?, ?>) each;
            cases.add(new SchemaCase(
                    JsonSchema.parse(JSON.std.asString(members.get("schema"))),
                    (List<?>) Objects.requireNonNull(members.get("valid")),
                    (List<?>) Objects.requireNonNull(members.get("invalid"))));
        }
        return cases;
    }

    /** The model has some logits more than its tokenizer has tokens, and the last of them ends an answer. */
    private static int end(Tokenizer tokenizer) {
        return tokenizer.size() + 3;
    }

    private static boolean canWrite(JsonSchema schema, Tokenizer tokenizer, String text) {
        JsonConstraint constraint = schema.constraint(tokenizer, Set.of(end(tokenizer)));
        int[] ids = IntStream.concat(IntStream.of(tokenizer.withoutTemplate().ids(text)), IntStream.of(end(tokenizer)))
                .toArray();
        for (int id : ids) {
            float[] logits = new float[end(tokenizer) + 1];
            if (constraint.next(logits, PLENTY, masked -> masked[id] == 0 ? id : anyAllowed(masked, new Random(1)))
                    != id) {
                return false;
            }
        }
        return true;
    }

    private static int anyAllowed(float[] logits, Random random) {
        int[] allowed =
                IntStream.range(0, logits.length).filter(id -> logits[id] == 0).toArray();
        return allowed[random.nextInt(allowed.length)];
    }

    /** Writes as a model with no knowledge would, but one that likes to end its strings. */
    private static String sample(JsonSchema schema, Tokenizer tokenizer, int maxTokens, Random random) {
        JsonConstraint constraint = schema.constraint(tokenizer, Set.of(end(tokenizer)));
        int quote = tokenizer.id("\"").orElse(0);
        int[] ids = new int[maxTokens];
        int count = 0;
        while (count < maxTokens && !constraint.isFinished() && (count == 0 || ids[count - 1] != end(tokenizer))) {
            ids[count] = constraint.next(
                    new float[end(tokenizer) + 1],
                    maxTokens - count,
                    logits -> logits[quote] == 0 && random.nextInt(4) == 0 ? quote : anyAllowed(logits, random));
            count++;
        }
        return TokenizerCases.streamed(tokenizer, Arrays.copyOf(ids, count));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void validTextsCanBeWrittenAndInvalidOnesCannot(SchemaCase each) throws IOException {
        for (String name : List.of("llama3", "gemma")) {
            Tokenizer tokenizer = TokenizerCases.miniature(name);
            assertThat(each.valid).allMatch(text -> canWrite(each.schema, tokenizer, text.toString()));
            assertThat(each.invalid).noneMatch(text -> canWrite(each.schema, tokenizer, text.toString()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama3", "llama2", "HuggingFaceTB/SmolLM2-135M-Instruct"})
    void seededSamplesAllValidate(String name) throws Exception {
        boolean published = name.contains("/");
        Tokenizer tokenizer =
                published ? Tokenizer.load(RealModels.folder(name, "tokenizer.json")) : TokenizerCases.miniature(name);
        List<Map<String, ?>> samples = new ArrayList<>();
        for (SchemaCase each : cases()) {
            List<String> texts =
                    new ArrayList<>(each.valid.stream().map(Object::toString).toList());
            for (int seed = 0; seed < (published ? 25 : 200); seed++) {
                texts.add(sample(each.schema, tokenizer, 32 + seed, new Random(seed)));
                assertThat(Config.tree(texts.get(texts.size() - 1), "the sample"))
                        .isNotNull();
            }
            assertThat(Set.copyOf(texts)).hasSizeGreaterThan(texts.size() / 3);
            samples.add(Map.of("schema", JSON.std.anyFrom(each.schema.toString()), "texts", texts));
        }
        Path file = Files.writeString(
                folder.resolve("samples.json"),
                JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(samples));
        Path results = PythonOracle.run("tests/oracles/schema_validity.py", file);
        assertThat(JSON.std.listFrom(results.resolve("errors.json").toFile())).isEmpty();
    }

    @Test
    void aRangeAllowsJustItsNumbers() throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature("llama3");
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            int scale = round % 3;
            int low = random.nextInt(2400) - 1200;
            int high = low + random.nextInt(1 << random.nextInt(12));
            JsonSchema schema = JsonSchema.parse("{\"type\": \"" + (scale == 0 ? "integer" : "number")
                    + "\", \"minimum\": " + BigDecimal.valueOf(low, scale) + ", \"maximum\": "
                    + BigDecimal.valueOf(high, scale) + "}");
            for (int value :
                    new int[] {low - 1, low, low + 1, high, high + 1, 0, 100, -1000, random.nextInt(2400) - 1200}) {
                String text =
                        BigDecimal.valueOf(value, scale).stripTrailingZeros().toPlainString();
                assertThat(canWrite(schema, tokenizer, text))
                        .as("%s under %s", text, schema)
                        .isEqualTo(low <= value && value <= high);
            }
        }
    }

    @Test
    void aValueIsClosedBeforeTheTokensRunOut() throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature("llama3");
        JsonSchema schema = JsonSchema.parse(
                "{\"properties\": {\"a\": {\"type\": \"string\"}, \"b\": {\"type\": \"null\"}}, \"required\": [\"a\", \"b\"]}");
        int[] wanted = tokenizer.withoutTemplate().ids("{\"a\":\"" + "z".repeat(50));
        JsonConstraint constraint = schema.constraint(tokenizer, Set.of());
        int[] ids = IntStream.range(0, 25)
                .map(i -> constraint.next(
                        new float[tokenizer.size()],
                        25 - i,
                        logits -> logits[wanted[i]] == 0 ? wanted[i] : anyAllowed(logits, new Random(i))))
                .toArray();
        assertThat(tokenizer.decode(ids)).matches("\\{\"a\":\"z+\",\"b\": ?null}");
        assertThat(constraint.isFinished()).isTrue();
        assertThat(constraint.wasCutShort()).isTrue();
        assertThatThrownBy(() -> sample(schema, tokenizer, 3, new Random(1)))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("do not fit in 3 tokens");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "{'properties': {'a': {'not': {}}}}; #/properties/a/not",
                "{'items': {'multipleOf': 2}}; #/items/multipleOf",
                "{'type': 'string', 'items': {'multipleOf': 2}, 'maxLenght': 2}; maxLenght",
                "{'uniqueItems': true}; uniqueItems",
                "{'format': 'duration'}; duration",
                "{'pattern': 'a(?=b)'}; #/pattern",
                "{'pattern': '^a+b+$', 'maxLength': 5}; maxLength",
                "{'$ref': 'other.json'}; $ref",
                "{'oneOf': [{'type': 'number'}, {'type': 'integer'}]}; #/oneOf"
            })
    void whatIsNotEnforcedIsRefusedByName(String schema, String named) {
        assertThatThrownBy(() -> JsonSchema.parse(schema.replace('\'', '"')))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContaining(named);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "{'type': 'object'; not valid JSON",
                "[]; must be an object",
                "{'type': 'text'}; no type",
                "{'minLength': -1}; #/minLength",
                "{'$ref': '#/$defs/gone'}; not there",
                "{'minimum': 1e999}; number",
                "{'type': 'integer', 'minimum': 1.2, 'maximum': 1.8}; no value",
                "{'minItems': 1, 'maxItems': 0}; no value",
                "{'properties': {'a': {'$ref': '#'}}, 'required': ['a']}; no value"
            })
    void aMalformedOrImpossibleSchemaIsRefused(String schema, String reason) {
        assertThatThrownBy(() -> JsonSchema.parse(schema.replace('\'', '"')))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void alternativesThatMultiplyAreRefused() {
        String either = "{\"anyOf\": [{\"minimum\": 0}, {\"maximum\": 9}]}";
        assertThatThrownBy(() -> JsonSchema.parse("{\"allOf\": " + Collections.nCopies(40, either) + "}"))
                .hasMessageContaining("more than 10000 parts");
    }

    @Test
    void thousandsOfListedValuesAreAllPossible() throws IOException {
        List<String> values =
                IntStream.range(0, 5000).mapToObj(i -> "\"item " + i + "\"").toList();
        JsonSchema schema = JsonSchema.parse("{\"enum\": " + values + "}");
        assertThat(canWrite(schema, TokenizerCases.miniature("llama3"), "\"item 4999\""))
                .isTrue();
    }
}
