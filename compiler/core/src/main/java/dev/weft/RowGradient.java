package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.autodiff.SparseGradient;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;

/**
 * The gradient of a table that is only gathered from, as one row for each index that was looked up, in ascending order. A
 * program that uses it in place of the dense gradient does no work for the table's other rows.
 */
public final class RowGradient {
    private final Graph graph;
    private final List<Size> tableShape;
    private final SparseGradient sparse;

    private RowGradient(Graph graph, List<Size> tableShape, SparseGradient sparse) {
        this.graph = graph;
        this.tableShape = tableShape;
        this.sparse = sparse;
    }

    /** Returns the rows of a gradient, or of sums and multiples of gradients, unless it may be other than zero elsewhere. */
    public static Optional<RowGradient> of(AbstractTensor<?> gradient) {
        Graph graph = gradient.graph();
        Node node = graph.nodeOf("RowGradient.of", gradient);
        return SparseGradient.of(graph.builder(), node).map(sparse -> new RowGradient(graph, node.shape(), sparse));
    }

    /** Returns the rows. Each occurrence of a repeated index has that row's whole gradient. */
    public Tensor rows() {
        return graph.wrap(sparse.rows());
    }

    /** As {@link #rows()}, with zeros where an index repeats, so that the norm is the dense gradient's. */
    public Tensor distinctRows() {
        return graph.wrap(sparse.sums());
    }

    /** Returns the same rows of a tensor in the table's shape. */
    public Tensor read(Tensor table) {
        return graph.wrap(sparse.read(graph.builder(), fitting(table, tableShape)));
    }

    /** Returns a tensor in the table's shape with those rows replaced. Assigned to the state that it came from, it is no copy. */
    public Tensor write(Tensor table, Tensor newRows) {
        return graph.wrap(sparse.write(
                graph.builder(),
                fitting(table, tableShape),
                fitting(newRows, sparse.rows().shape())));
    }

    private Node fitting(Tensor tensor, List<Size> shape) {
        Node node = graph.nodeOf("RowGradient", tensor);
        if (!node.shape().equals(shape)) {
            throw new InvalidInputException("RowGradient: needs the shape " + shape + ", not " + tensor);
        }
        return node;
    }
}
