package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Remembers which integers are casts of floats that equal them. Quantised models go from floats to integers and back all the time,
 * and whoever wants the floats again is spared both conversions, which are slow on the CPU. It also remembers which
 * floats are multiples of a scale, so that a product can take their integers, and give its sums to the next quantisation unscaled.
 */
public final class WholeFloats {
    private final GraphBuilder builder;
    private final Map<Node, Node> floats = new HashMap<>();
    private final Map<Node, ScaledCounts> dequantised = new HashMap<>();
    private final Map<Node, ScaledCounts> sums = new HashMap<>();

    public WholeFloats(GraphBuilder builder) {
        this.builder = builder;
    }

    /** Casts an f32 whose elements are whole numbers within the integer type's range. */
    public Node toInteger(Node whole, DType type) {
        Node integer = builder.cast(whole, type);
        floats.put(integer, whole);
        return integer;
    }

    /** Casts any tensor to f32. */
    public Node toFloat(Node x) {
        return builder.cast(floats.getOrDefault(x, x), DType.F32);
    }

    /** Returns the values of quantised codes. */
    public Node ofCodes(Call call, ScaledCounts codes) {
        Node values = codes.values(call);
        dequantised.put(values, codes);
        return values;
    }

    public Optional<ScaledCounts> dequantised(Node values) {
        return Optional.ofNullable(dequantised.get(values));
    }

    /** Returns the values of a product of quantised codes. */
    public Node ofSums(Call call, ScaledCounts product) {
        Node values = product.values(call);
        sums.put(values, product);
        return values;
    }

    /** Tells whether the values are those of codes or of their products, but for a view or a residual sum. Then none is NaN. */
    public boolean comesFromCodes(Node values) {
        Node source = values;
        while (source.kind().isPureView()) {
            source = source.operand(0);
        }
        return isScaled(source) || (source.is(Fn.ADD) && Lists.all(source.operands(), this::isScaled));
    }

    private boolean isScaled(Node values) {
        return dequantised.containsKey(values) || sums.containsKey(values);
    }

    public Optional<ScaledCounts> summed(Node values) {
        return Optional.ofNullable(sums.get(values));
    }
}
