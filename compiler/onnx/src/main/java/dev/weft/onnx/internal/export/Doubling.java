package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.OnnxBlock;
import dev.weft.onnx.internal.write.Port;
import java.util.List;
import java.util.Map;

/** A loop with a round for each power of two below a bound, in which scans and searches take logarithmic time. */
final class Doubling {
    /** Gives the next state. The distance is an i64 scalar. */
    interface Round {
        Edge next(Translator body, Edge state, Edge distance);
    }

    private Doubling() {}

    static Edge upTo(Translator t, Size bound, Shaped start, Round round) {
        Edge limit = t.sizes.scalar(bound);
        Translator body = t.inner();
        Edge state = new Edge(start.edge().dtype());
        Edge distance = new Edge(DType.I64);
        Edge doubled = body.e.apply("Add", distance, distance);
        OnnxBlock block = body.e.finish(
                List.of(
                        ControlForms.scalar(new Edge(DType.I64)),
                        ControlForms.scalar(new Edge(DType.BOOL)),
                        new Port("", state, start.shape()),
                        ControlForms.scalar(distance)),
                List.of(
                        ControlForms.scalar(body.e.apply("Less", doubled, limit)),
                        new Port("", round.next(body, state, distance), start.shape()),
                        ControlForms.scalar(doubled)));
        Edge one = t.e.integer(DType.I64, 1);
        List<Edge> inputs = List.of(Edge.ABSENT, t.e.apply("Less", one, limit), start.edge(), one);
        return t.e.emitAll("Loop", Map.of("body", block), inputs, List.of(state.dtype(), DType.I64))
                .get(0);
    }
}
