package dev.weft.internal.size;

import java.util.function.ToLongFunction;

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
        return this instanceof Symbol ? -1 : 1;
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
