package dev.weft.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.size.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The graph in {@code control.weft}. It uses each primitive that has several results, and each kind of size from data. */
final class EveryControl {
    private EveryControl() {}

    static IrGraph graph() {
        GraphBuilder b = new GraphBuilder();
        Size n = Size.symbol("n");
        Node x = b.input("x", DType.F32, List.of(n));
        Size count = b.readSize(b.input("count", DType.I32, List.of()), "count");
        Node weights = b.constant(NdArray.of(new float[] {0.5f, -2}, 2));
        Node least = Sorting.first(b, "sort", x, 0, count, false).values();
        Loop.Results loop = new Loop(b, List.of(weights))
                .atMost(n)
                .slicing(List.of(x))
                .whileTrue(b.constant(NdArray.scalar(true)))
                .record(round -> {
                    Node value = round.slices().get(0);
                    Node positive = b.map(Fn.LT, b.filledLike(value, 0), value);
                    Node piece = Branches.of(b, positive, () -> List.of(weights), () -> List.of(least))
                            .get(0);
                    return new Loop.Next(
                            positive,
                            List.of(b.concat(List.of(round.carried().get(0), piece), 0)),
                            List.of(b.random(3, List.of(Size.ONE))));
                });
        Map<String, Node> outputs = new LinkedHashMap<>();
        outputs.put("pieces", loop.carried().get(0));
        outputs.put("words", loop.stacked().get(0));
        return b.build(outputs, Map.of());
    }

    static Map<String, NdArray> inputs() {
        return Map.of("x", NdArray.of(new float[] {4, -1, 3, -5}, 4), "count", NdArray.scalar(DType.I32, 3));
    }
}
