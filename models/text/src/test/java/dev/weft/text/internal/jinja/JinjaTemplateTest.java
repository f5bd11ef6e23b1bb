package dev.weft.text.internal.jinja;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.testing.PythonOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JinjaTemplateTest {
    private static final LocalDateTime NOW = LocalDateTime.parse("2024-03-05T14:07:09");

    private static String render(String source, Map<String, ?> variables) {
        return new JinjaTemplate(source).render(variables, () -> NOW).toString();
    }

    /** Where transformers fails, so must this. */
    private static @Nullable String difference(String source, Map<String, ?> variables, @Nullable Object expected) {
        try {
            String actual = render(source, variables);
            return actual.equals(expected) ? null : "gave\n" + actual + "\nand not\n" + expected;
        } catch (InvalidInputException e) {
            return expected == null ? null : e.getMessage();
        }
    }

    private static Map<String, Object> recorded() throws IOException {
        return JSON.std.mapFrom(JinjaTemplateTest.class.getResource("/chat/jinja.json"));
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> object(@Nullable Object value) {
        return (Map<String, Object>) Objects.requireNonNull(value);
    }

    @Test
    void theCornersOfTheLanguageGiveWhatTransformersRecorded() throws IOException {
        Map<String, Object> variables = object(recorded().get("variables"));
        assertThat(object(recorded().get("prompts")))
                .isNotEmpty()
                .allSatisfy((source, expected) ->
                        assertThat(difference(source, variables, expected)).isNull());
    }

    /** The property {@code weft.templates} names a folder of other templates to try. */
    @Test
    void publishedTemplatesGiveWhatTransformersDoes() throws Exception {
        Path results = PythonOracle.run(
                "tests/oracles/chat_prompts.py",
                Stream.ofNullable(System.getProperty("weft.templates")).toArray());
        Map<String, Object> oracle =
                JSON.std.mapFrom(results.resolve("prompts.json").toFile());
        List<?> cases = (List<?>) Objects.requireNonNull(oracle.get("variables"));
        List<String> differences = new ArrayList<>();
        for (Map.Entry<String, Object> file : object(oracle.get("prompts")).entrySet()) {
            String source = Files.readString(Path.of(file.getKey()));
            for (int i = 0; i < cases.size(); i++) {
                String difference = difference(source, object(cases.get(i)), ((List<?>) file.getValue()).get(i));
                if (difference != null) {
                    differences.add(file.getKey() + " on conversation " + i + " " + difference);
                }
            }
        }
        assertThat(object(oracle.get("prompts"))).isNotEmpty();
        assertThat(differences).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
                "{{ 'x' * 9999999999 }}",
                "{{ [] * 9999999999 }}",
                "{{ 1 ** 9999999999 }}",
                "{% set n = namespace(v='x') %}{% for i in range(64) %}{% set n.v = n.v ~ n.v %}{% endfor %}",
                "{% set n = namespace(v=[]) %}{% for i in range(64) %}{% set n.v = [n.v, n.v] %}{% endfor %}{{ n.v }}",
                "{% set n = namespace(v=[]) %}{% for i in range(64) %}{% set n.v = [n.v, n.v] %}{% endfor %}{{ n.v == n.v }}",
                "{{ 'a' * 999999 ~ 'b' in 'a' * 1999999 }}",
                "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(50) }}"
            })
    void workWithoutEndIsStopped(String source) {
        assertThatThrownBy(() -> render(source, Map.of())).hasMessageContaining("more time or memory");
    }

    @Test
    void nestingNeverOverflowsTheStack() {
        for (String source : List.of(
                "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
                "{{ " + "(".repeat(9999),
                "{{ " + "not ".repeat(9999),
                "{{ " + "-".repeat(9999),
                "{{ 1" + " | string".repeat(9999) + " }}",
                "{% if 1 %}".repeat(9999),
                "{% set n = namespace(v=[]) %}{% for i in range(9999) %}{% set n.v = [n.v] %}{% endfor %}{{ n.v | tojson }}")) {
            assertThatThrownBy(() -> render(source, Map.of())).hasMessageContaining("nested more than");
        }
    }

    @Test
    void aLongConversationIsNotMistakenForAnEndlessTemplate() {
        List<String> turns = Collections.nCopies(4000, "word ".repeat(500));
        assertThat(render("{% for t in turns %}{{ '<' + t | trim + '>' }}{% endfor %}", Map.of("turns", turns)))
                .hasSize(4000 * 2501);
    }

    @Test
    void aTemplateSeesNothingButItsData() {
        assertThat(render("{{ s.class }}{{ s.__class__ }}{{ s.bytes }}{{ range.__globals__ }}", Map.of("s", "x")))
                .isEmpty();
        assertThatThrownBy(() -> render("{{ s }}", Map.of("s", Path.of("x")))).isInstanceOf(BadRequestException.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "{% include 'x' %}; the tag 'include'",
                "{{ 'x'.getClass() }}; 'getClass'",
                "{{ 1 | wordwrap }}; the filter 'wordwrap'",
                "{{ 1 is filter }}; the test 'filter'",
                "{{ '7' | int(base=8) }}; the argument 'base' of int",
                "{{ 'ab'.find('b', 1) }}; find with 2 arguments",
                "{{ '%5s' % 1 }}; the format %5"
            })
    void whatIsNotImplementedIsRefusedByNameAndLine(String source, String named) {
        assertThatThrownBy(() -> render("a\n\n" + source, Map.of()))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll("line 3", named);
    }

    @Test
    void aMutatedTemplateRendersOrIsRefused() throws IOException {
        Map<String, Object> variables = object(recorded().get("variables"));
        List<String> sources = List.copyOf(object(recorded().get("prompts")).keySet());
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 5_000; round++) {
            StringBuilder source = new StringBuilder(sources.get(random.nextInt(sources.size())));
            String donor = sources.get(random.nextInt(sources.size()));
            int at = random.nextInt(source.length());
            int from = random.nextInt(donor.length() - 3);
            source.replace(at, at + random.nextInt(4), donor.substring(from, from + random.nextInt(4)));
            try {
                render(source.toString(), variables);
            } catch (InvalidInputException e) {
                // A Java error, such as an index out of bounds, is none of these.
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4_900);
    }
}
