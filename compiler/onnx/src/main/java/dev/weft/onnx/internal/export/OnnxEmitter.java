package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.OnnxBlock;
import dev.weft.onnx.internal.write.OnnxStatement;
import dev.weft.onnx.internal.write.Port;
import dev.weft.onnx.internal.write.StoredTensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds statements to one block. Asking twice for one statement gives the same edges, and whatever turns out to be unused is
 * dropped at the end, so a form may emit freely. Operators mean what ONNX says, and their operands broadcast.
 */
final class OnnxEmitter {
    private static final Set<String> COMPARISONS = Set.of("Equal", "Less", "LessOrEqual", "IsNaN", "IsInf");

    private record Key(String operator, Map<String, Object> attributes, List<Edge> inputs) {}

    private final @Nullable OnnxEmitter outer;
    private final Map<Object, Edge> initialisers;
    private final Map<Key, List<Edge>> emitted = new HashMap<>();
    private final List<OnnxStatement> statements = new ArrayList<>();
    private final List<Edge> checks = new ArrayList<>();

    OnnxEmitter() {
        this(null, new HashMap<>());
    }

    private OnnxEmitter(@Nullable OnnxEmitter outer, Map<Object, Edge> initialisers) {
        this.outer = outer;
        this.initialisers = initialisers;
    }

    /** Returns the emitter of a subgraph. */
    OnnxEmitter inner() {
        return new OnnxEmitter(this, initialisers);
    }

    /** Ends the block. Each output that is not yet a result of its own, as ONNX demands, is copied. */
    OnnxBlock finish(List<Port> inputs, List<Port> outputs) {
        Set<Edge> free = new HashSet<>();
        statements.forEach(statement -> free.addAll(statement.outputs()));
        List<Port> results = new ArrayList<>();
        for (Port port : outputs) {
            boolean passesThrough = !port.name().isEmpty() && inputs.contains(port);
            Edge edge = passesThrough || free.remove(port.edge()) ? port.edge() : copy(port.edge());
            results.add(new Port(port.name(), edge, port.elementType(), port.shape()));
        }
        return new OnnxBlock(inputs, statements, results).pruned(checks);
    }

    /** Emits an operator on its operands as they are. */
    List<Edge> emitAll(String operator, Map<String, Object> attributes, List<Edge> inputs, List<DType> results) {
        Key key = new Key(operator, attributes, inputs);
        for (OnnxEmitter block = this; block != null; block = block.outer) {
            List<Edge> known = block.emitted.get(key);
            if (known != null) {
                return known;
            }
        }
        List<Edge> outputs = Lists.map(results, Edge::new);
        statements.add(new OnnxStatement(operator, attributes, inputs, outputs, ""));
        emitted.put(key, outputs);
        return outputs;
    }

    Edge emit(String operator, Map<String, Object> attributes, DType result, Edge... inputs) {
        return emitAll(operator, attributes, List.of(inputs), List.of(result)).get(0);
    }

    /** Applies an operator to operands of one type, by way of {@linkplain KernelTypes another} if need be. */
    Edge apply(String operator, Map<String, Object> attributes, Edge... operands) {
        DType type = operands[0].dtype();
        DType carrier = KernelTypes.carrier(operator, type);
        Edge[] carried = Stream.of(operands).map(x -> cast(x, carrier)).toArray(Edge[]::new);
        return COMPARISONS.contains(operator)
                ? emit(operator, attributes, DType.BOOL, carried)
                : cast(emit(operator, attributes, carrier, carried), type);
    }

    Edge apply(String operator, Edge... operands) {
        return apply(operator, Map.of(), operands);
    }

    /** As {@link #apply}, with a number of the operand's type as the second. */
    Edge apply(String operator, Edge x, double y) {
        return apply(operator, x, number(x, y));
    }

    /** As {@link #apply}, for an operator whose further operands are axes, shapes or indices. */
    Edge applyTo(Edge x, String operator, Map<String, Object> attributes, Edge... parameters) {
        DType carrier = KernelTypes.carrier(operator, x.dtype());
        List<Edge> inputs = Lists.concat(List.of(cast(x, carrier)), List.of(parameters));
        return cast(emitAll(operator, attributes, inputs, List.of(carrier)).get(0), x.dtype());
    }

    Edge applyTo(Edge x, String operator, Edge... parameters) {
        return applyTo(x, operator, Map.of(), parameters);
    }

    Edge where(Edge condition, Edge then, Edge otherwise) {
        DType carrier = KernelTypes.carrier("Where", then.dtype());
        return cast(
                emit("Where", Map.of(), carrier, condition, cast(then, carrier), cast(otherwise, carrier)),
                then.dtype());
    }

    Edge where(Edge condition, double then, Edge otherwise) {
        return where(condition, number(otherwise, then), otherwise);
    }

    Edge transpose(Edge x, List<Integer> axes) {
        return axes.equals(axes.stream().sorted().toList()) ? x : applyTo(x, "Transpose", Map.of("perm", axes));
    }

    Edge concat(List<Edge> pieces, int axis) {
        return pieces.size() == 1 ? pieces.get(0) : apply("Concat", Map.of("axis", axis), pieces.toArray(Edge[]::new));
    }

    /** ONNX's own cast: integers wrap, and a float must fit the integer that it becomes. */
    Edge cast(Edge x, DType target) {
        return x.dtype() == target ? x : emit("Cast", Map.of("to", ElementTypes.codeOf(target)), target, x);
    }

    /** Returns 16-bit floats in f32, and anything else as it is. */
    Edge widen(Edge x) {
        return cast(x, Types.wide(x.dtype()));
    }

    /** Makes a run fail unless a condition holds. ONNX has no assertion, so this gathers out of range. */
    void require(Edge condition, String label) {
        Edge check = new Edge(DType.I64);
        List<Edge> inputs = List.of(longs(0), cast(apply("Not", condition), DType.I64));
        statements.add(new OnnxStatement("Gather", Map.of(), inputs, List.of(check), label));
        checks.add(check);
    }

    /** Returns the initialiser with this key, which all blocks share. */
    Edge initialiser(Object key, DType dtype, Supplier<StoredTensor> tensor) {
        return initialisers.computeIfAbsent(key, any -> new Edge(dtype, tensor.get()));
    }

    Edge constant(NdArray value) {
        return initialiser(value, value.dtype(), () -> StoredTensor.of(value));
    }

    /** Returns a scalar with the type of another edge. */
    Edge number(Edge model, double value) {
        return constant(NdArray.scalar(model.dtype(), value));
    }

    Edge integer(DType type, long value) {
        return constant(NdArray.scalar(type, value));
    }

    Edge longs(long... values) {
        return constant(NdArray.of(values, values.length));
    }

    Edge longs(List<? extends Number> values) {
        return longs(values.stream().mapToLong(Number::longValue).toArray());
    }

    private Edge copy(Edge x) {
        Edge copy = new Edge(x.dtype());
        statements.add(new OnnxStatement("Identity", Map.of(), List.of(x), List.of(copy), ""));
        return copy;
    }
}
