package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Matches arrays with a graph's inputs, and reads the dynamic dimensions from their shapes. */
final class InputBinder {
    private InputBinder() {}

    static Environment bind(List<Node> declared, Map<String, NdArray> inputs, Environment given) {
        List<String> names = declared.stream().map(InputBinder::nameOf).toList();
        for (String name : inputs.keySet()) {
            if (!names.contains(name)) {
                throw new InvalidInputException("the graph has no input '" + name + "'. Its inputs are " + names);
            }
        }
        Map<String, Long> dimensions = new HashMap<>(given.dimensions());
        for (Node input : declared) {
            NdArray value = valueOf(input, inputs);
            if (value.dtype() != input.dtype() || value.rank() != input.rank()) {
                throw mismatch(input, value, Map.of());
            }
            for (int axis = 0; axis < input.rank(); axis++) {
                long length = value.dim(axis);
                input.dim(axis).asSymbol().ifPresent(symbol -> dimensions.putIfAbsent(symbol, length));
            }
        }
        Environment environment = given.withDimensions(dimensions);
        for (Node input : declared) {
            NdArray value = valueOf(input, inputs);
            if (!Arrays.equals(value.shape(), input.type().evaluate(environment::dimension))) {
                throw mismatch(input, value, dimensions);
            }
        }
        return environment;
    }

    static NdArray valueOf(Node input, Map<String, NdArray> inputs) {
        NdArray value = inputs.get(nameOf(input));
        if (value == null) {
            throw new InvalidInputException("input '" + nameOf(input) + "' is missing. It takes " + input.type());
        }
        return value;
    }

    private static String nameOf(Node input) {
        return input.op(Op.Input.class).name();
    }

    private static InvalidInputException mismatch(Node input, NdArray value, Map<String, Long> dimensions) {
        return new InvalidInputException("input '" + nameOf(input) + "' takes " + input.type() + ", not "
                + value.describe() + (dimensions.isEmpty() ? "" : ", where " + dimensions));
    }
}
