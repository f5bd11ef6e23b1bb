package dev.weft.internal.size;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A factor of a {@link Size} that sums and products cannot take apart. */
public sealed interface Atom extends Comparable<Atom> {
    /** Returns this atom's value, given the value of each dynamic dimension. */
    long evaluate(ToLongFunction<String> bindings);

    @Override
    default int compareTo(Atom other) {
        if (this instanceof Compound left && other instanceof Compound right) {
            int order = left.operator().compareTo(right.operator());
            order = order != 0 ? order : left.left().compareTo(right.left());
            return order != 0 ? order : left.right().compareTo(right.right());
        }
        if (this instanceof Symbol left && other instanceof Symbol right) {
            return left.name().compareTo(right.name());
        }
        if (this instanceof Broadcast left && other instanceof Broadcast right) {
            return Terms.compareLists(left.lengths(), right.lengths());
        }
        return this instanceof Symbol || other instanceof Broadcast ? -1 : 1;
    }

    /** A dynamic dimension. It is never negative, and one name is one dimension. */
    record Symbol(String name) implements Atom {
        @Override
        public long evaluate(ToLongFunction<String> bindings) {
            return bindings.applyAsLong(name);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** An operator that could not be simplified away. */
    record Compound(Operator operator, Size left, Size right) implements Atom {
        @Override
        public long evaluate(ToLongFunction<String> bindings) {
            return operator.apply(left.evaluate(bindings), right.evaluate(bindings));
        }

        @Override
        public String toString() {
            return operator.label + "(" + left + ", " + right + ")";
        }
    }

    /**
     * The length that several broadcast to: whichever is not 1. Guards hold that they do broadcast.
     *
     * @param lengths distinct, dynamic and sorted, so that meeting one of them again changes nothing
     */
    record Broadcast(List<Size> lengths) implements Atom {
        /** Returns the length that the given ones broadcast to, in its simplest form. */
        public static Size of(List<Size> lengths) {
            List<Size> distinct = lengths.stream()
                    .flatMap(length ->
                            length.asAtom() instanceof Broadcast inner ? inner.lengths.stream() : Stream.of(length))
                    .filter(length -> !length.is(1))
                    .distinct()
                    .sorted()
                    .toList();
            if (distinct.size() < 2) {
                return distinct.isEmpty() ? Size.ONE : distinct.get(0);
            }
            return distinct.stream()
                    .filter(Size::isConstant)
                    .findFirst()
                    .orElseGet(() -> Size.of(new Broadcast(distinct)));
        }

        /** Returns the same length in the operators that kernels have: the largest, unless one is 0. */
        public static Size spelledOut(List<Size> lengths) {
            return lengths.stream()
                    .reduce(Size.ZERO, Size::max)
                    .times(lengths.stream().reduce(Size.ONE, Size::min));
        }

        @Override
        public long evaluate(ToLongFunction<String> bindings) {
            long common = 1;
            for (int i = 0; common == 1 && i < lengths.size(); i++) {
                common = lengths.get(i).evaluate(bindings);
            }
            return common;
        }

        @Override
        public String toString() {
            return lengths.stream().map(Size::toString).collect(Collectors.joining(", ", "broadcast(", ")"));
        }
    }

    /** The operators beyond sum and product. Dividing by zero gives zero, which only empty tensors meet. */
    enum Operator {
        FLOOR_DIV("floorDiv"),
        MOD("mod"),
        MIN("min"),
        MAX("max");

        private final String label;

        Operator(String label) {
            this.label = label;
        }

        /** Applies the operator to numbers. */
        public long apply(long left, long right) {
            return switch (this) {
                case FLOOR_DIV -> right == 0 ? 0 : Math.floorDiv(left, right);
                case MOD -> right == 0 ? 0 : Math.floorMod(left, right);
                case MIN -> Math.min(left, right);
                case MAX -> Math.max(left, right);
            };
        }

        /** Applies the operator to sizes, simplifying. */
        public Size apply(Size left, Size right) {
            return switch (this) {
                case FLOOR_DIV -> left.floorDiv(right);
                case MOD -> left.mod(right);
                case MIN -> left.min(right);
                case MAX -> left.max(right);
            };
        }
    }
}
