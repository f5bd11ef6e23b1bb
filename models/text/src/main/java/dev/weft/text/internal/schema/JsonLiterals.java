package dev.weft.text.internal.schema;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.weft.error.InvalidInputException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Values that a schema spells out. */
final class JsonLiterals {
    private JsonLiterals() {}

    /** Returns the one spelling that all equal values share. */
    static String spell(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            return members.entrySet().stream()
                    .map(member -> spell(member.getKey()) + ": " + spell(member.getValue()))
                    .sorted()
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> elements) {
            return elements.stream().map(JsonLiterals::spell).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof Number number) {
            return decimal(number).stripTrailingZeros().toPlainString();
        }
        return value instanceof String text ? '"' + escaped(text) + '"' : String.valueOf(value);
    }

    static String escaped(String text) {
        if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            throw new InvalidInputException("the schema has a string with half a surrogate pair");
        }
        return new String(JsonStringEncoder.getInstance().quoteAsString(text));
    }

    static BigDecimal decimal(Number number) {
        if (!Double.isFinite(number.doubleValue())) {
            throw new InvalidInputException("the schema has a number that a double cannot hold");
        }
        return new BigDecimal(number.toString());
    }

    /** Returns the rule for some texts. They share their starts, so that thousands are as cheap to follow as a few. */
    static ByteRule anyOf(Collection<String> texts) {
        return sharingStarts(
                texts.stream()
                        .map(text -> text.codePoints().toArray())
                        .sorted(Arrays::compare)
                        .toList(),
                0);
    }

    private static ByteRule sharingStarts(List<int[]> sorted, int from) {
        List<ByteRule> options = new ArrayList<>();
        for (int start = 0, end; start < sorted.size(); start = end) {
            int[] first = sorted.get(start);
            end = start + 1;
            while (from < first.length && end < sorted.size() && sorted.get(end)[from] == first[from]) {
                end++;
            }
            int shared = end == start + 1 ? first.length : Arrays.mismatch(first, sorted.get(end - 1));
            ByteRule common = ByteRule.literal(new String(first, from, shared - from));
            options.add(
                    end == start + 1
                            ? common
                            : ByteRule.series(common, sharingStarts(sorted.subList(start, end), shared)));
        }
        return ByteRule.choice(options);
    }
}
