package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.Internal;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TensorType;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The element type and dimensions of one of a program's inputs or outputs. */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class TensorSpec {
    private final String name;
    private final @Nullable TensorType type;
    private final boolean text;
    private final boolean tabular;
    private final @Nullable NdArray classLabels;
    private final List<String> columnNames;

    private TensorSpec(String name, @Nullable TensorType type, GraphSource source, boolean input) {
        HostedGraph hosted = source instanceof HostedGraph graph ? graph : null;
        this.name = name;
        this.type = type;
        this.text = hosted != null && (input ? hosted.textInputs().keySet() : hosted.textOutputs()).contains(name);
        this.tabular = hosted != null && input && hosted.tabular();
        this.classLabels = hosted == null || input ? null : hosted.classLabels().get(name);
        this.columnNames =
                hosted == null || !input ? List.of() : hosted.columnNames().getOrDefault(name, List.of());
    }

    static Map<String, TensorSpec> inputsOf(GraphSource source) {
        Map<String, TensorSpec> inputs = new LinkedHashMap<>();
        source.inputTypes().forEach((name, type) -> inputs.put(name, new TensorSpec(name, type, source, true)));
        return Collections.unmodifiableMap(inputs);
    }

    static Map<String, TensorSpec> outputsOf(GraphSource source) {
        Map<String, TensorSpec> outputs = new LinkedHashMap<>();
        if (source.numeric() instanceof IrGraph graph) {
            graph.outputs()
                    .forEach((name, node) -> outputs.put(name, new TensorSpec(name, node.type(), source, false)));
        } else {
            ((GraphTemplate) source.numeric())
                    .outputNames()
                    .forEach(name -> outputs.put(name, new TensorSpec(name, null, source, false)));
        }
        return Collections.unmodifiableMap(outputs);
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

    /** Tells whether the elements are strings, as in {@link NdArray#of(String[], long...)}. */
    public boolean isText() {
        return text;
    }

    /**
     * Tells whether this is an input of a model for tables that can hold a missing value: as null in text, or as NaN.
     * Such a model is an imported one that takes text or has an operator of {@code ai.onnx.ml}.
     */
    public boolean takesMissingValues() {
        return tabular && (text || dtype().isFloat());
    }

    /** Returns the name of each column of an input, if its ONNX file has them as {@code feature_names}. Otherwise none. */
    public List<String> columnNames() {
        return columnNames;
    }

    /**
     * Returns the label of each column, as text or {@code i64}, if this is the matrix of scores that a classifier's ONNX
     * file gives as a list of maps.
     */
    public Optional<NdArray> classLabels() {
        return Optional.ofNullable(classLabels).map(NdArray::copy);
    }

    /** Returns the element type, which {@linkplain #isText() text} does not have. */
    public DType dtype() {
        if (text) {
            throw new IllegalStateException("'" + name + "' is text, which has no DType. Ask isText first.");
        }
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
        return name + ": " + (type == null ? "decided at run time" : text ? "text" + type.shape() : type);
    }
}
