package dev.weft.onnx.internal.lower;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Slicing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Takes a small tensor apart, following each element back through the operations that only move or map it. */
final class Scalariser {
    /** How many operations an element is followed through. */
    private static final int DEEPEST = 24;

    private final GraphBuilder builder;
    private final StaticValues statics;
    private final Map<Node, List<Node>> elements = new HashMap<>();

    Scalariser(GraphBuilder builder, StaticValues statics) {
        this.builder = builder;
        this.statics = statics;
    }

    List<Node> elements(Node tensor, int depth) {
        List<Node> scalars = elements.get(tensor);
        if (scalars == null) {
            scalars = isTransparent(tensor, depth) ? traced(tensor, depth) : picked(tensor);
            elements.put(tensor, scalars);
        }
        return scalars;
    }

    private boolean isTransparent(Node tensor, int depth) {
        boolean simple = switch (tensor.kind()) {
            case MAP, CAST, RESHAPE, PERMUTE, EXPAND, SLICE, PAD, CONCAT -> true;
            case GATHER -> statics.constant(tensor.operand(1)).isPresent();
            default -> false;
        };
        return simple
                && depth < DEEPEST
                && StaticValues.isFoldable(tensor)
                && Lists.all(tensor.operands(), StaticValues::isSmall);
    }

    private List<Node> traced(Node tensor, int depth) {
        if (tensor.kind() == Kind.GATHER) {
            List<NdArray> indices = List.of(statics.constant(tensor.operand(1)).orElseThrow());
            return StaticValues.move(tensor, List.of(elements(tensor.operand(0), depth + 1)), indices);
        }
        List<List<Node>> operands = Lists.map(tensor.operands(), operand -> elements(operand, depth + 1));
        if (tensor.kind() != Kind.MAP && tensor.kind() != Kind.CAST) {
            return StaticValues.move(tensor, operands, List.of());
        }
        return IntStream.range(0, operands.get(0).size())
                .mapToObj(i -> builder.add(tensor.op(), Lists.map(operands, operand -> operand.get(i))))
                .toList();
    }

    private List<Node> picked(Node tensor) {
        if (tensor.rank() == 0) {
            return List.of(tensor);
        }
        Node flat = builder.reshape(tensor, List.of(tensor.type().count()));
        return LongStream.range(0, flat.dim(0).constant())
                .mapToObj(i -> Slicing.select(builder, flat, 0, i))
                .toList();
    }
}
