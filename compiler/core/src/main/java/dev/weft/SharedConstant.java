package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A fixed value that belongs to no graph. All the graphs and programs that use it share one copy, which stays as narrow
 * as it was given.
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class SharedConstant {
    private final Function<Graph, Tensor> recorder;
    private final Supplier<NdArray> reader;
    private final DType dtype;
    private final long[] shape;

    private SharedConstant(Function<Graph, Tensor> recorder, Supplier<NdArray> reader) {
        Tensor sample = recorder.apply(new Graph());
        if (sample.shape().isDynamic()) {
            throw new InvalidInputException("a constant has fixed lengths, not " + sample.shape());
        }
        this.recorder = recorder;
        this.reader = reader;
        this.dtype = sample.dtype();
        this.shape = sample.shape().lengths();
    }

    /** Returns a constant with a copy of the array. */
    public static SharedConstant of(NdArray value) {
        return of(new Op.Constant(value.copy()));
    }

    /** Returns an {@code f32} constant of the dequantised values, which stays packed. */
    public static SharedConstant of(QuantisedArray value) {
        return of(new Op.Constant(value));
    }

    /**
     * Returns the constant that a reader has made.
     *
     * @hidden
     */
    @Internal
    public static SharedConstant of(Op.Constant constant) {
        return new SharedConstant(
                graph -> graph.wrap(graph.builder().add(constant)),
                () -> constant.value().copy());
    }

    /** Returns what a function records from other constants, such as a transpose. Only those are stored. */
    public static SharedConstant computed(Function<Graph, Tensor> function) {
        return new SharedConstant(function, () -> {
            Graph graph = new Graph();
            graph.output("value", function.apply(graph));
            try (Program program = graph.compile()) {
                return program.run(Map.of()).values().iterator().next();
            }
        });
    }

    /** Returns the element type. */
    public DType dtype() {
        return dtype;
    }

    /** Returns the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** Records the value in a graph. */
    public Tensor in(Graph graph) {
        return recorder.apply(graph);
    }

    /** Records the value in a graph, as a weight of a model. */
    public Tensor in(Graph graph, WeightPath path) {
        graph.recording().reads(path);
        return in(graph);
    }

    /** Returns the value in a new array. */
    public NdArray value() {
        return reader.get();
    }

    @Override
    public String toString() {
        return "constant " + dtype + Arrays.toString(shape);
    }
}
