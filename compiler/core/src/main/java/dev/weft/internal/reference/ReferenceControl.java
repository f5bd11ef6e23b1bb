package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Evaluates a {@link Control}, on arrays or on anything else that stands for tensors.
 *
 * @param <V> a tensor's value
 */
public abstract class ReferenceControl<V> {
    /** A node's results, and the environment with the sizes that it has decided. */
    public record Outcome<V>(List<V> results, Environment environment) {}

    static final ReferenceControl<NdArray> ON_ARRAYS = new ReferenceControl<>() {
        @Override
        protected List<NdArray> run(IrGraph body, Map<String, NdArray> inputs, Environment environment) {
            return List.copyOf(
                    Interpreter.run(body, inputs, environment).outputs().values());
        }

        @Override
        protected NdArray array(NdArray value) {
            return value;
        }

        @Override
        protected NdArray moved(List<NdArray> values, Function<List<NdArray>, NdArray> movement) {
            return movement.apply(values);
        }
    };

    /** Returns the outputs of a body. */
    protected abstract List<V> run(IrGraph body, Map<String, V> inputs, Environment environment);

    /** Returns an array with the value's shape, and with its elements if it is a condition or holds sizes. */
    protected abstract NdArray array(V value);

    /** Applies a function that only moves elements. */
    protected abstract V moved(List<V> values, Function<List<NdArray>, NdArray> movement);

    /** Evaluates a node of a graph, and checks those of the graph's guards for which it gives the last size. */
    public final Outcome<V> evaluate(IrGraph graph, Node node, List<V> operands, Environment before) {
        Control op = node.op(Control.class);
        Map<String, Long> sizes = new HashMap<>(before.dimensions());
        List<V> results = switch (node.kind()) {
            case READ_SIZES -> read(op, array(operands.get(0)), sizes);
            case IF -> {
                IrGraph taken = op.bodies().get(isTrue(operands.get(0)) ? 0 : 1);
                yield call(taken, operands.subList(1, operands.size()), before);
            }
            default -> loop((Control.While) op, operands, before, sizes);
        };
        measure(op, op.types(), results, sizes);
        Environment after = before.withDimensions(sizes);
        Set<String> toCome = new HashSet<>();
        Lists.filter(graph.sizeSources(), source -> source.id() > node.id())
                .forEach(source -> toCome.addAll(source.op(Control.class).sizes()));
        Lists.filter(graph.guards(), guard -> Collections.disjoint(guard.symbols(), toCome))
                .forEach(guard -> guard.check(after::dimension));
        return new Outcome<>(results, after);
    }

    private List<V> read(Control op, NdArray values, Map<String, Long> sizes) {
        for (int i = 0; i < op.sizes().size(); i++) {
            if (values.getLong(i) < 0) {
                throw new BadRequestException("the size " + op.sizes().get(i) + " is negative: " + values.getLong(i));
            }
            sizes.put(op.sizes().get(i), values.getLong(i));
        }
        return List.of();
    }

    private List<V> loop(Control.While op, List<V> operands, Environment outside, Map<String, Long> sizes) {
        List<V> carried = op.carriedOf(operands);
        List<List<V>> rows = new ArrayList<>();
        while (rows.size() < outside.evaluate(op.limit()) && (!op.isConditional() || isTrue(carried.get(0)))) {
            Size round = Size.of(rows.size());
            List<V> inputs = new ArrayList<>(carried);
            op.slicedOf(operands).forEach(x -> inputs.add(moved(List.of(x), one -> row(one.get(0), round))));
            inputs.addAll(op.capturedOf(operands));
            measure(op, op.carriedOf(op.types()), carried, sizes);
            List<V> outputs = call(op.body(), inputs, outside.withDimensions(sizes));
            carried = op.carriedOf(outputs);
            rows.add(op.stackedOf(outputs));
        }
        if (op.counter() != null) {
            sizes.put(op.counter(), (long) rows.size());
        }
        List<V> results = new ArrayList<>(carried);
        for (TensorType type : op.stackedOf(op.types())) {
            int position = results.size() - op.carried();
            long[] empty = type.evaluate(name -> op.sizes().contains(name) ? 0 : outside.dimension(name));
            results.add(moved(
                    Lists.map(rows, row -> row.get(position)),
                    pieces -> pieces.isEmpty() ? NdArray.zeros(type.dtype(), empty) : stack(pieces)));
        }
        return results;
    }

    private List<V> call(IrGraph body, List<V> inputs, Environment environment) {
        Map<String, V> named = new HashMap<>();
        body.inputTypes().keySet().forEach(name -> named.put(name, inputs.get(named.size())));
        return run(body, named, environment);
    }

    private void measure(Control op, List<TensorType> types, List<V> values, Map<String, Long> sizes) {
        for (int i = 0; i < types.size(); i++) {
            for (int axis = 0; axis < types.get(i).rank(); axis++) {
                long length = array(values.get(i)).dim(axis);
                types.get(i)
                        .shape()
                        .get(axis)
                        .asSymbol()
                        .filter(op.sizes()::contains)
                        .ifPresent(name -> sizes.put(name, length));
            }
        }
    }

    private boolean isTrue(V condition) {
        return array(condition).getLong(0) != 0;
    }

    private static NdArray row(NdArray x, Size position) {
        long[] shape = x.shape();
        shape[0] = 1;
        return Views.slice(x, new Op.Slice(0, position, 1, Size.ONE), shape, Environment.EMPTY)
                .reshape(Arrays.copyOfRange(shape, 1, shape.length));
    }

    private static NdArray stack(List<NdArray> rows) {
        long[] rowShape = rows.get(0).shape();
        if (!Lists.all(rows, row -> Arrays.equals(row.shape(), rowShape))) {
            throw new BadRequestException("loop: the rounds give values of different shapes, which cannot be stacked");
        }
        long[] shape =
                LongStream.concat(LongStream.of(1), Arrays.stream(rowShape)).toArray();
        List<NdArray> pieces = Lists.map(rows, row -> row.reshape(shape));
        long[] whole = shape.clone();
        whole[0] = rows.size();
        return Views.concat(pieces, 0, whole);
    }
}
