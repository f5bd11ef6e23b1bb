package dev.weft.onnx.internal.ops;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.ops.Axes;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The sequences to which each round of a {@code Loop} only adds one element, as Python's {@code list.append} does. Stacking
 * those elements spares each round a copy of all the earlier ones. Positions count among the carried values.
 */
final class AppendedLists {
    private AppendedLists() {}

    static List<Integer> in(OnnxGraph body) {
        return IntStream.range(0, body.parameters().size() - 2)
                .filter(i -> appending(body, i).isPresent())
                .boxed()
                .toList();
    }

    /** Returns the node that appends to a carried sequence, if nothing else reads that before or after. */
    private static Optional<OnnxNode> appending(OnnxGraph body, int position) {
        String before = body.parameters().get(2 + position);
        String after = body.outputs().get(1 + position);
        return body.nodes().stream()
                .filter(node -> node.operator().equals("SequenceInsert")
                        && node.inputs().size() == 2
                        && node.inputs().get(0).equals(before)
                        && node.outputs().equals(List.of(after))
                        && Collections.frequency(body.reads(), before) == 1
                        && Collections.frequency(body.reads(), after) == 1)
                .findFirst();
    }

    /** Returns a body that does not carry these sequences, and gives their new elements as its last outputs. */
    static OnnxGraph stacking(OnnxGraph body, List<Integer> positions) {
        List<OnnxNode> inserts =
                Lists.map(positions, position -> appending(body, position).orElseThrow());
        List<String> outputs = Axes.without(body.outputs(), Lists.map(positions, position -> 1 + position));
        return new OnnxGraph(
                body.inputs(),
                Axes.without(body.parameters(), Lists.map(positions, position -> 2 + position)),
                body.initialisers(),
                Lists.filter(body.nodes(), node -> !inserts.contains(node)),
                Axes.append(
                        outputs, Lists.map(inserts, insert -> insert.inputs().get(1))));
    }
}
