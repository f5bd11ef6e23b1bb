package dev.weft;

import dev.weft.array.DType;
import dev.weft.internal.Internal;
import dev.weft.internal.graph.TensorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The element type and dimensions of one of a program's inputs or outputs. */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class TensorSpec {
    private final String name;
    private final @Nullable TensorType type;

    TensorSpec(String name, @Nullable TensorType type) {
        this.name = name;
        this.type = type;
    }

    /** Returns the name under which a run takes or gives the tensor. */
    public String name() {
        return name;
    }

    /**
     * Tells whether the type and dimensions are known before a run. They are not for the outputs of a graph in which
     * an input's value decides a shape, and asking for them then throws.
     */
    public boolean isKnown() {
        return type != null;
    }

    /** Returns the element type. */
    public DType dtype() {
        return type().dtype();
    }

    /** Returns the length of each axis, with -1 for a dynamic one. */
    public long[] shape() {
        return type().shape().stream()
                .mapToLong(size -> size.isConstant() ? size.constant() : -1)
                .toArray();
    }

    /** Returns each axis as text: a number, a dynamic dimension's name, or an expression such as {@code 2*n + 1}. */
    public List<String> dimensions() {
        return type().shape().stream().map(Object::toString).toList();
    }

    /**
     * Returns the symbolic type.
     *
     * @hidden
     */
    @Internal
    public TensorType type() {
        if (type == null) {
            throw new IllegalStateException(
                    "the type of output '" + name + "' depends on the inputs' values. Use Program.allocateOutputs.");
        }
        return type;
    }

    @Override
    public String toString() {
        return name + ": " + (type == null ? "decided at run time" : type);
    }
}
