package dev.weft.internal.schedule;

import dev.weft.array.DType;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;

/**
 * A node's elements in memory, dense, and row-major unless only kernels see them. An input, constant or state is its own
 * value; steps compute any other. Several steps may each write a part of one value.
 */
public record Value(Node node) {
    /** Where a value's contents come from. */
    public enum Origin {
        INPUT,
        CONSTANT,
        STATE,
        COMPUTED
    }

    /** Returns the value of a node that is stored row-major. Buffers are flat, so a reshape shares its operand's. */
    public static Value flat(Node node) {
        return new Value(node.kind() == Kind.RESHAPE ? node.operand(0) : node);
    }

    public Origin origin() {
        return switch (node.kind()) {
            case INPUT -> Origin.INPUT;
            case CONSTANT -> Origin.CONSTANT;
            case STATE -> Origin.STATE;
            default -> Origin.COMPUTED;
        };
    }

    public DType dtype() {
        return node.dtype();
    }

    public Size count() {
        return node.type().count();
    }
}
