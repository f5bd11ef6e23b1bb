package dev.weft.onnx.internal.lower;

import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.List;

/** Conditions on sizes, written as sizes that are 0 or 1. They fold away wherever the outcome can be proved. */
public final class Sizes {
    private Sizes() {}

    public static Size less(Size left, Size right) {
        if (right.isAtMost(left)) {
            return Size.ZERO;
        }
        return left.isConstant() && right.isConstant()
                ? Size.ONE
                : right.minus(left).max(Size.ZERO).min(Size.ONE);
    }

    public static Size equal(Size left, Size right) {
        return Size.ONE.minus(less(left, right)).minus(less(right, left));
    }

    public static Size choose(Size condition, Size ifTrue, Size ifFalse) {
        if (condition.isConstant()) {
            return condition.is(0) ? ifFalse : ifTrue;
        }
        return ifFalse.plus(condition.times(ifTrue.minus(ifFalse)));
    }

    /** Divides, rounding towards zero. */
    public static Size truncatedQuotient(Size dividend, Size divisor) {
        if (divisor.isConstant() && divisor.constant() < 0) {
            return truncatedQuotient(dividend.negate(), divisor.negate());
        }
        if (dividend.divideExactly(divisor).isPresent()) {
            return dividend.floorDiv(divisor);
        }
        if (!divisor.isNonNegative()) {
            Size negative = less(dividend.times(divisor), Size.ZERO);
            return choose(negative, dividend.negate().floorDiv(divisor).negate(), dividend.floorDiv(divisor));
        }
        // Each form is one quotient, so that a product of such sizes stays small. The first is that of (n - 1) / 2.
        Size slack = divisor.minus(1);
        return dividend.plus(slack).isNonNegative()
                ? dividend.max(Size.ZERO).floorDiv(divisor)
                : dividend.plus(slack.times(less(dividend, Size.ZERO))).floorDiv(divisor);
    }

    /** Tells whether the expression is within {@link ModelLimits#SIZE_TERMS}. */
    public static boolean isManageable(Size size) {
        return remainingAfter(size, ModelLimits.SIZE_TERMS) >= 0;
    }

    /** Tells whether each size is manageable, and so is the product of them all. */
    public static boolean isManageable(List<Size> shape) {
        double summands = 1;
        for (Size size : shape) {
            summands *= isManageable(size) ? Math.max(1, size.terms().size()) : Double.POSITIVE_INFINITY;
        }
        return summands <= ModelLimits.SIZE_TERMS;
    }

    private static int remainingAfter(Size size, int allowance) {
        int left = allowance;
        for (Size.Term term : size.terms()) {
            for (Atom factor : term.factors()) {
                if (--left < 0) {
                    return left;
                }
                if (factor instanceof Atom.Compound compound) {
                    left = remainingAfter(compound.right(), remainingAfter(compound.left(), left));
                } else if (factor instanceof Atom.Broadcast common) {
                    for (Size length : common.lengths()) {
                        left = remainingAfter(length, left);
                    }
                }
            }
        }
        return left;
    }
}
