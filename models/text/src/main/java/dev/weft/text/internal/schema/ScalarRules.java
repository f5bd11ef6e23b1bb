package dev.weft.text.internal.schema;

import dev.weft.error.UnsupportedModelException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The numbers and the strings that some requirements allow. */
final class ScalarRules {
    private static final Set<String> REAL_FORMATS = Set.of("float", "double");
    private static final Map<String, Integer> WHOLE_FORMATS = Map.of("int32", Integer.SIZE, "int64", Long.SIZE);

    private final Requirements requirements;

    ScalarRules(Requirements requirements) {
        this.requirements = requirements;
        for (SchemaPart format : requirements.all("format")) {
            String name = format.string();
            if (!StringFormats.PATTERNS.containsKey(name)
                    && !REAL_FORMATS.contains(name)
                    && !WHOLE_FORMATS.containsKey(name)) {
                throw format.unsupported("the format '" + name + "' is not implemented. Give a pattern in its place");
            }
        }
    }

    ByteRule number(boolean whole) {
        return whole || requirements.restricts(JsonType.NUMBER)
                ? NumberRules.between(lowest(whole, 1), lowest(whole, -1).negate(), whole)
                : NumberRules.ANY;
    }

    boolean allows(BigDecimal number, boolean whole) {
        return number.compareTo(lowest(whole, 1)) >= 0 && number.negate().compareTo(lowest(whole, -1)) >= 0;
    }

    /** Returns the lowest number that is allowed or, for the sign -1, the negation of the highest. */
    private BigDecimal lowest(boolean whole, int sign) {
        BigDecimal factor = BigDecimal.valueOf(sign);
        BigDecimal lowest = new BigDecimal(-Double.MAX_VALUE);
        for (SchemaPart bound : requirements.all(sign > 0 ? "minimum" : "maximum")) {
            lowest = lowest.max(bound.number().multiply(factor));
        }
        for (SchemaPart bound : requirements.all(sign > 0 ? "exclusiveMinimum" : "exclusiveMaximum")) {
            BigDecimal excluded = bound.number().multiply(factor);
            // A number that is only a little above the bound would be read as the bound itself.
            lowest = lowest.max(
                    whole
                            ? excluded.setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE)
                            : JsonLiterals.decimal(Math.nextUp(excluded.doubleValue())));
        }
        for (SchemaPart format : requirements.all("format")) {
            Integer bits = WHOLE_FORMATS.get(format.string());
            if (bits != null) {
                lowest = lowest.max(BigDecimal.valueOf((-1L << (bits - 1)) + (sign > 0 ? 0 : 1)));
            }
        }
        return lowest;
    }

    ByteRule string() {
        int least = requirements.least("minLength");
        int most = requirements.most("maxLength");
        Map<String, SchemaPart> patterns = new LinkedHashMap<>();
        requirements.all("pattern").forEach(pattern -> patterns.put(pattern.string(), pattern));
        // A format beside a pattern only names what the pattern spells out.
        for (SchemaPart format : patterns.isEmpty() ? requirements.all("format") : List.<SchemaPart>of()) {
            String pattern = StringFormats.PATTERNS.get(format.string());
            if (pattern != null) {
                patterns.put("^" + pattern + "$", format);
            }
        }
        if (patterns.isEmpty()) {
            return StringRules.ofLength(least, most);
        }
        Map.Entry<String, SchemaPart> first = patterns.entrySet().iterator().next();
        if (patterns.size() > 1) {
            throw first.getValue().unsupported("another pattern or format applies to the same string");
        }
        try {
            return StringRules.matching(first.getKey(), least, most);
        } catch (UnsupportedModelException e) {
            throw first.getValue().unsupported(String.valueOf(e.getMessage()));
        }
    }
}
