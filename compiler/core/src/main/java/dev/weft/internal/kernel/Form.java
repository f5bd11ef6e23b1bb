package dev.weft.internal.kernel;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import java.util.List;

/** What an {@link Expr} computes. */
public sealed interface Form {
    /** The tag of each form, so that a {@code switch} is checked for completeness. */
    enum Tag {
        CONSTANT,
        LOAD,
        POSITION,
        HOLDS,
        APPLY,
        CAST,
        BITCAST,
        REDUCE,
        SCAN,
        PRODUCT
    }

    Tag tag();

    /** A literal: an integer's value (a u64's bits), 0 or 1, or for every float type the bits of its value as a double. */
    record Constant(long bits) implements Form {
        @Override
        public Tag tag() {
            return Tag.CONSTANT;
        }
    }

    /** Reads an element if every guard is zero or more. Otherwise it gives zero and must not touch memory. */
    record Load(Buffer buffer, Index index, List<Index> guards) implements Form {
        @Override
        public Tag tag() {
            return Tag.LOAD;
        }
    }

    /** An index as a 32-bit or 64-bit integer, wrapping. */
    record Position(Index index) implements Form {
        @Override
        public Tag tag() {
            return Tag.POSITION;
        }
    }

    /** Whether an index is zero or more. */
    record Holds(Index index) implements Form {
        @Override
        public Tag tag() {
            return Tag.HOLDS;
        }
    }

    /** A function of the operands, with the meaning that it has in a graph. */
    record Apply(Fn fn) implements Form {
        @Override
        public Tag tag() {
            return Tag.APPLY;
        }
    }

    /** The operand converted to this expression's type, as in a graph. */
    record Cast() implements Form {
        @Override
        public Tag tag() {
            return Tag.CAST;
        }
    }

    /** The operand's bits as this expression's type. */
    record Bitcast() implements Form {
        @Override
        public Tag tag() {
            return Tag.BITCAST;
        }
    }

    /** The operand combined over all columns of a {@link RowKernel}. Never of a 16-bit float. */
    record Reduce(Combiner combiner) implements Form {
        @Override
        public Tag tag() {
            return Tag.REDUCE;
        }
    }

    /** The operand combined over the columns up to and including the current one. Never of a 16-bit float. */
    record Scan(Combiner combiner) implements Form {
        @Override
        public Tag tag() {
            return Tag.SCAN;
        }
    }

    /**
     * A finished sum of products. Number 0 is the kernel's result, which its stores see, and the others are the links of
     * a {@link ChainKernel} or the statistics of an {@link AttentionKernel}.
     */
    record Product(int number) implements Form {
        @Override
        public Tag tag() {
            return Tag.PRODUCT;
        }
    }
}
