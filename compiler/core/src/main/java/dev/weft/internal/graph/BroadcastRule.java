package dev.weft.internal.graph;

import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** How a builder broadcasts two sizes when it cannot prove them equal, or either of them 1. */
public sealed interface BroadcastRule {
    /** The DSL's rule. Only 1 stretches, or a size that cannot exceed it, such as that of {@code x[-1:]}. */
    BroadcastRule DECLARED = new Declared();

    /** Any dynamic size may be 1, and each run decides. One graph serves them all, at the cost of a gather. */
    BroadcastRule OPEN = new Open();

    /** What a length must be to reach its target. Unless that is proved, it becomes a guard. */
    enum Fit {
        EQUAL,
        ONE,
        EITHER
    }

    /** Returns the length that the two broadcast to, if they do. */
    Size common(Size first, Size second);

    Fit fit(Size length, Size target);

    /** See {@link #DECLARED}. */
    record Declared() implements BroadcastRule {
        /** Keeps the simpler of two sizes that must be equal, as kernels gain from that. */
        @Override
        public Size common(Size first, Size second) {
            if (first.equals(second) || second.is(1)) {
                return first;
            }
            if (first.is(1) || isSingle(first) != isSingle(second)) {
                return isSingle(first) ? second : first;
            }
            return complexity(second) < complexity(first) ? second : first;
        }

        @Override
        public Fit fit(Size length, Size target) {
            return !length.equals(target) && isSingle(length) ? Fit.ONE : Fit.EQUAL;
        }

        private static boolean isSingle(Size size) {
            return size.isConstant() ? size.is(1) : size.isAtMost(Size.ONE);
        }

        private static int complexity(Size size) {
            return size.isConstant() ? 0 : size.asSymbol().isPresent() ? 1 : 2;
        }
    }

    /**
     * Stretches what one run stretches. The graph is as fast as any, and serves the runs that do the same.
     *
     * @param settled tells whether the run decides for a size. The others are {@link #OPEN}.
     */
    record AsInRun(ToLongFunction<String> dimensions, Predicate<Size> settled) implements BroadcastRule {
        @Override
        public Size common(Size first, Size second) {
            if (!settled.test(first) || !settled.test(second)) {
                return OPEN.common(first, second);
            }
            if (isOne(first) == isOne(second)) {
                return DECLARED.common(first, second);
            }
            return isOne(first) ? second : first;
        }

        @Override
        public Fit fit(Size length, Size target) {
            if (!settled.test(length) || !settled.test(target)) {
                return OPEN.fit(length, target);
            }
            if (!isOne(length)) {
                return Fit.EQUAL;
            }
            return isOne(target) ? DECLARED.fit(length, target) : Fit.ONE;
        }

        private boolean isOne(Size size) {
            return size.evaluate(dimensions) == 1;
        }
    }

    /** See {@link #OPEN}. */
    record Open() implements BroadcastRule {
        @Override
        public Size common(Size first, Size second) {
            Size simpler = DECLARED.common(first, second);
            Size other = simpler.equals(first) ? second : first;
            return neverStretches(simpler, other) ? simpler : Atom.Broadcast.of(List.of(first, second));
        }

        @Override
        public Fit fit(Size length, Size target) {
            if (length.equals(target) || neverStretches(length, target)) {
                return Fit.EQUAL;
            }
            return length.is(1) || length.differsFrom(target) ? Fit.ONE : Fit.EITHER;
        }

        /** Tells whether a length is 1 only where the other is too, as n is beside min(n, 512). False means unknown. */
        private static boolean neverStretches(Size length, Size other) {
            Set<String> ones = new HashSet<>();
            collectOnes(length, ones);
            return length.differsFrom(Size.ONE)
                    || other.substitute(name -> ones.contains(name) ? Size.ONE : Size.symbol(name))
                            .is(1);
        }

        /** Collects dimensions that must be 1 for a length to be. */
        private static void collectOnes(Size length, Set<String> ones) {
            if (length.terms().size() != 1) {
                return;
            }
            for (Atom factor : length.terms().get(0).factors()) {
                if (factor instanceof Atom.Symbol symbol) {
                    ones.add(symbol.name());
                } else if (factor instanceof Atom.Broadcast common) {
                    common.lengths().forEach(each -> collectOnes(each, ones));
                } else if (factor instanceof Atom.Compound least && least.operator() == Atom.Operator.MIN) {
                    collectOnes(least.left().differsFrom(Size.ONE) ? least.right() : Size.ONE, ones);
                    collectOnes(least.right().differsFrom(Size.ONE) ? least.left() : Size.ONE, ones);
                }
            }
        }
    }
}
