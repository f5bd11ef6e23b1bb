package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.List;

/** One immutable value in a graph. A {@link GraphBuilder} makes each distinct node once, so identity is equality. */
public final class Node {
    private final int id;
    private final Op op;
    private final List<Node> operands;
    private final TensorType type;
    private final Origin origin;
    private List<Node> results = List.of();

    Node(int id, Op op, List<Node> operands, TensorType type, Origin origin) {
        this.id = id;
        this.op = op;
        this.operands = operands;
        this.type = type;
        this.origin = origin;
    }

    /** Returns a number that is unique in the node's builder and greater than any operand's. */
    public int id() {
        return id;
    }

    public Op op() {
        return op;
    }

    /** Returns the primitive as the record type that its {@link #kind()} implies. */
    public <T extends Op> T op(Class<T> recordType) {
        return recordType.cast(op);
    }

    public Kind kind() {
        return op.kind();
    }

    /** Tells whether this node applies the function. */
    public boolean is(Fn fn) {
        return op instanceof Op.Apply apply && apply.fn() == fn;
    }

    public List<Node> operands() {
        return operands;
    }

    public Node operand(int position) {
        return operands.get(position);
    }

    /** Returns a node for each result, if the kind {@linkplain Kind#hasResults has any}. Its own type then means nothing. */
    public List<Node> results() {
        return results;
    }

    /** The builder calls this before anyone else sees the node. */
    void setResults(List<Node> nodes) {
        results = List.copyOf(nodes);
    }

    /** Returns the operation that first asked for this node. */
    public Origin origin() {
        return origin;
    }

    public TensorType type() {
        return type;
    }

    public DType dtype() {
        return type.dtype();
    }

    public List<Size> shape() {
        return type.shape();
    }

    /** Returns the length of an axis; a negative one counts from the end. */
    public Size dim(int axis) {
        return type.shape().get(axis < 0 ? axis + rank() : axis);
    }

    public int rank() {
        return type.rank();
    }

    @Override
    public String toString() {
        return "%" + id + " " + kind() + " " + type;
    }
}
