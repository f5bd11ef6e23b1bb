package dev.weft.internal.kernel;

import dev.weft.internal.kernel.Part.Division;
import dev.weft.internal.size.Size;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Removes quotients and remainders from indices where divisibility and ranges allow. */
final class IndexSimplifier {
    /** An index written as {@code factor * multiple + rest}. */
    private record Split(Size factor, Index multiple, Index rest) {
        boolean restIsRemainder() {
            return rest.isNonNegative() && rest.isBelow(factor);
        }
    }

    private IndexSimplifier() {}

    static Index quotient(Index dividend, Size divisor) {
        if (divisor.is(1) || divisor.is(0)) {
            return divisor.is(1) ? dividend : Index.ZERO;
        }
        Split split = split(dividend, divisor);
        return split.restIsRemainder() ? split.multiple : split.multiple.plus(quotientOfRest(split.rest, divisor));
    }

    static Index remainder(Index dividend, Size divisor) {
        if (divisor.is(1) || divisor.is(0)) {
            return Index.ZERO;
        }
        Split split = split(dividend, divisor);
        Index rest = split.rest;
        if (split.restIsRemainder() || rest.equals(Index.ZERO)) {
            return rest;
        }
        Split common = splitByFactorOf(rest, divisor);
        if (common != null) {
            Size smaller = divisor.floorDiv(common.factor);
            return common.multiple.mod(smaller).times(common.factor).plus(common.rest);
        }
        Division inner = soleDivision(rest);
        if (inner != null
                && inner.remainder()
                && inner.divisor().divideExactly(divisor).isPresent()) {
            return inner.dividend().plus(rest.offset()).mod(divisor);
        }
        return Index.of(new Division(rest, divisor, true));
    }

    /** Rewrites {@code x % d} as {@code x - d * (x / d)} wherever that cancels more divisions than it brings. */
    static Index recombine(Index index) {
        if (index.divisions() < 2) {
            return index;
        }
        for (Map.Entry<Part, Size> term : index.terms().entrySet()) {
            if (term.getKey() instanceof Division division && division.remainder()) {
                Index dividend = division.dividend();
                Index spelledOut =
                        dividend.minus(dividend.floorDiv(division.divisor()).times(division.divisor()));
                Index candidate =
                        index.plus(spelledOut.minus(Index.of(division)).times(term.getValue()));
                if (candidate.divisions() < index.divisions()) {
                    return recombine(candidate);
                }
            }
        }
        return index;
    }

    private static Index quotientOfRest(Index rest, Size divisor) {
        if (rest.equals(Index.ZERO)) {
            return rest;
        }
        Split common = splitByFactorOf(rest, divisor);
        if (common != null) {
            return common.multiple.floorDiv(divisor.floorDiv(common.factor));
        }
        Division sole = soleDivision(rest);
        if (sole != null
                && sole.remainder()
                && rest.offset().is(0)
                && sole.divisor().divideExactly(divisor).isPresent()) {
            // (x % (d * e)) / d is (x / d) % e, the form in which the digits of one position recombine.
            return sole.dividend().floorDiv(divisor).mod(sole.divisor().floorDiv(divisor));
        }
        for (Part part : rest.terms().keySet()) {
            if (part instanceof Division inner
                    && !inner.remainder()
                    && rest.weight(part).is(1)) {
                // (a + x / e) / d is (a * e + x) / (e * d).
                Index whole = rest.minus(Index.of(part)).times(inner.divisor());
                return whole.plus(inner.dividend()).floorDiv(inner.divisor().times(divisor));
            }
        }
        return Index.of(new Division(rest, divisor, false));
    }

    /** Finds a proper factor of the divisor that splits the index into a multiple of it and a true remainder. */
    private static @Nullable Split splitByFactorOf(Index index, Size divisor) {
        Set<Size> factors = new LinkedHashSet<>();
        for (Size weight : index.terms().values()) {
            if (weight.isConstant() && divisor.isConstant()) {
                factors.add(Size.of(greatestCommonDivisor(weight.constant(), divisor.constant())));
            } else if (weight.isNonNegative() && divisor.divideExactly(weight).isPresent()) {
                factors.add(weight);
            }
        }
        for (Size factor : factors) {
            if (!factor.is(1) && !factor.equals(divisor)) {
                Split split = split(index, factor);
                if (split.restIsRemainder() || split.rest.equals(Index.ZERO)) {
                    return split;
                }
            }
        }
        return null;
    }

    private static long greatestCommonDivisor(long x, long y) {
        return y == 0 ? Math.abs(x) : greatestCommonDivisor(y, x % y);
    }

    private static Split split(Index index, Size factor) {
        IndexSum multiples = new IndexSum(wholeMultiples(index.offset(), factor));
        IndexSum others = new IndexSum(index.offset().minus(multiples.offset().times(factor)));
        index.terms().forEach((part, weight) -> {
            Optional<Size> times = weight.divideExactly(factor);
            (times.isPresent() ? multiples : others).add(part, times.orElse(weight));
        });
        Index multiple = multiples.toIndex();
        Index rest = others.toIndex();
        // A flipped axis has a negative weight, so its remainder lies whole multiples away from [0, factor).
        Size least = IndexBounds.least(rest);
        Size shift = least == null ? Size.ZERO : wholeMultiples(least, factor);
        Split shifted = new Split(
                factor, multiple.plus(shift), rest.plus(shift.times(factor).negate()));
        return shift.is(0) || shifted.restIsRemainder() ? shifted : new Split(factor, multiple, rest);
    }

    private static Size wholeMultiples(Size size, Size factor) {
        if (size.isConstant() && factor.isConstant()) {
            return size.floorDiv(factor);
        }
        return size.divideExactly(factor)
                .orElseGet(() -> size.terms().stream()
                        .map(term -> term.toSize().divideExactly(factor).orElse(Size.ZERO))
                        .reduce(Size.ZERO, Size::plus));
    }

    private static @Nullable Division soleDivision(Index index) {
        if (index.terms().size() != 1) {
            return null;
        }
        Part part = index.terms().keySet().iterator().next();
        return part instanceof Division division && index.weight(part).is(1) ? division : null;
    }
}
