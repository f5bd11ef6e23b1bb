package dev.weft.text.internal.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rules for JSON's numbers. A whole number fits in 64 bits, and a model cannot go on with digits for ever. */
final class NumberRules {
    private static final int FRACTION_DIGITS = 17;
    private static final ByteRule DIGIT = ByteRule.range('0', '9');

    static final ByteRule ANY = ByteRule.series(
            ByteRule.literal("-").optional(),
            ByteRule.choice(ByteRule.literal("0"), ByteRule.series(ByteRule.range('1', '9'), DIGIT.repeated(0, 18))),
            ByteRule.series(ByteRule.literal("."), DIGIT.repeated(1, FRACTION_DIGITS))
                    .optional(),
            ByteRule.series(ByteRule.anyOf("eE"), ByteRule.anyOf("+-").optional(), DIGIT.repeated(1, 2))
                    .optional());

    /** The number of digits after the point. Numbers here are whole multiples of the last of them. */
    private final int scale;

    private final Map<Integer, ByteRule> freeDigits = new HashMap<>();

    private NumberRules(int scale) {
        this.scale = scale;
    }

    /** Returns the numbers from the lowest to the highest, both included, written with no exponent. */
    static ByteRule between(BigDecimal lowest, BigDecimal highest, boolean whole) {
        NumberRules rules = new NumberRules(whole ? 0 : FRACTION_DIGITS);
        BigInteger low = lowest.max(BigDecimal.valueOf(Long.MIN_VALUE))
                .setScale(rules.scale, RoundingMode.CEILING)
                .unscaledValue();
        BigInteger high = highest.min(BigDecimal.valueOf(Long.MAX_VALUE))
                .setScale(rules.scale, RoundingMode.FLOOR)
                .unscaledValue();
        return ByteRule.choice(
                rules.magnitudes(low.max(BigInteger.ZERO), high),
                ByteRule.series(
                        ByteRule.literal("-"), rules.magnitudes(high.negate().max(BigInteger.ONE), low.negate())));
    }

    private ByteRule magnitudes(BigInteger low, BigInteger high) {
        List<ByteRule> lengths = new ArrayList<>();
        BigInteger from = low;
        for (int places = scale + 1; from.compareTo(high) <= 0; places++) {
            BigInteger limit = BigInteger.TEN.pow(places);
            if (from.compareTo(limit) < 0) {
                lengths.add(digits(from, high.min(limit.subtract(BigInteger.ONE)), places));
                from = limit;
            }
        }
        return ByteRule.choice(lengths);
    }

    /** Returns the ways to fill so many places with a value in a range. Zeros that end a fraction may be left out. */
    private ByteRule digits(BigInteger low, BigInteger high, int places) {
        if (places == 0) {
            return ByteRule.EMPTY;
        }
        BigInteger unit = BigInteger.TEN.pow(places - 1);
        BigInteger nines = unit.subtract(BigInteger.ONE);
        int first = low.divide(unit).intValue();
        int last = high.divide(unit).intValue();
        List<ByteRule> options = new ArrayList<>();
        for (int digit = first; digit <= last; digit++) {
            BigInteger restLow = digit == first ? low.mod(unit) : BigInteger.ZERO;
            BigInteger restHigh = digit == last ? high.mod(unit) : nines;
            ByteRule rest = restLow.signum() == 0 && restHigh.equals(nines)
                    ? anyDigits(places - 1)
                    : digits(restLow, restHigh, places - 1);
            options.add(ByteRule.series(ByteRule.literal((places == scale ? "." : "") + digit), rest));
        }
        if (places <= scale && low.signum() == 0) {
            options.add(ByteRule.EMPTY);
        }
        return ByteRule.choice(options);
    }

    private ByteRule anyDigits(int places) {
        return freeDigits.computeIfAbsent(
                places,
                key -> places < scale || scale == 0
                        ? DIGIT.repeated(scale == 0 ? places : 0, places)
                        : ByteRule.series(
                                DIGIT.repeated(places - scale, places - scale),
                                ByteRule.series(ByteRule.literal("."), DIGIT.repeated(1, scale))
                                        .optional()));
    }
}
