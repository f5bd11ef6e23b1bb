package dev.weft.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.UnsupportedModelException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class Re2PatternTest {
    private static final List<String> ATOMS = List.of("a", "b", "[ab]", "[^a]", ".", " ", "\\w", "\\b", "^", "$");
    private static final List<String> COUNTS = List.of("*", "+", "?", "*?", "{2}", "{0,2}", "{2}?", "{1,}");

    /** The JDK's matcher says which pieces match as a whole, and so which match is the longest. */
    @Test
    void findsTheLongestMatchesThatTryingEveryPieceFinds() {
        Random random = new Random(18);
        for (int round = 0; round < 2000; round++) {
            String source = randomPattern(random, 3);
            String text = random.ints(random.nextInt(9), 0, 3)
                    .mapToObj(i -> "ab ".substring(i, i + 1))
                    .collect(Collectors.joining());
            int shortest = random.nextInt(3);
            Matcher oracle = Pattern.compile(source).matcher(text);
            oracle.useTransparentBounds(true).useAnchoringBounds(false);
            List<String> expected = new ArrayList<>();
            for (int start = 0; start <= text.length(); ) {
                int end = text.length();
                while (end >= start && !oracle.region(start, end).matches()) {
                    end--;
                }
                if (end - start >= shortest) {
                    expected.add(start + "-" + end);
                }
                start = end - start >= Math.max(1, shortest) ? end : start + 1;
            }
            assertThat(matches(source, text, shortest))
                    .as("%s in '%s', from %d", source, text, shortest)
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
                    \\w+ über false
                    \\pL+ über true
                    \\p{Greek}\\PL λ1 true
                    [[:alpha:]][[:^digit:]] a- true
                    [[a]+ [a true
                    [a&&b]+ a&b true
                    a(?i)b|c C true
                    (a(?i)b)c aBC false
                    (?i)a(?-i:b) AB false
                    (?P<word>a+)\\xE9 aaé true
                    \\Q.*\\E+ .** true
                    a{,2} a{,2} true
                    (a*)*b aab true
                    .{1,1000} 😀 true
                    """)
    void readsTheSyntaxOfRe2(String source, String text, boolean matches) {
        assertThat(new Re2Pattern(source).matches(text.codePoints().toArray())).isEqualTo(matches);
    }

    @Test
    void anchorsAndDotsSeeLinesOnlyInTheirModes() {
        assertThat(matches("^a|b$", "b\na", 1)).isEmpty();
        assertThat(matches("(?m)^a|b$", "b\na", 1)).containsExactly("0-1", "2-3");
        assertThat(matches("b.a", "b\na", 1)).isEmpty();
        assertThat(matches("(?s)b.a", "b\na", 1)).containsExactly("0-3");
    }

    /** A matcher that is exponential or quadratic in the text would not finish these. */
    @Test
    void noPatternHangsOnALongText() {
        String text = "a".repeat(500_000);
        assertThat(matches("(a+)+b", text, 1)).isEmpty();
        assertThat(matches("a*b|a", text, 1)).hasSize(text.length());
    }

    @ParameterizedTest
    @ValueSource(strings = {"(a)\\1", "(?=a)", "((a{1000}){1000}){1000}", "(a", "\\p{Nonsense}"})
    void refusesWhatItCannotMatchInLinearTime(String source) {
        assertThatThrownBy(() -> new Re2Pattern(source))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContaining(source);
    }

    private static List<String> matches(String source, String text, int shortest) {
        List<String> found = new ArrayList<>();
        int[] codePoints = text.codePoints().toArray();
        new Re2Pattern(source)
                .findAll(codePoints, 0, codePoints.length, shortest, (start, end) -> found.add(start + "-" + end));
        return found;
    }

    private static String randomPattern(Random random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(4)) {
            case 0 -> ATOMS.get(random.nextInt(ATOMS.size()));
            case 1 -> randomPattern(random, depth - 1) + randomPattern(random, depth - 1);
            case 2 -> "(" + randomPattern(random, depth - 1) + "|" + randomPattern(random, depth - 1) + ")";
            // The JDK ends a loop at its first empty round, so each round here takes a character.
            default -> "(" + randomPattern(random, depth - 1) + "[ab])" + COUNTS.get(random.nextInt(COUNTS.size()));
        };
    }
}
