package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.ForestBuilder;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForestRefusalTest {
    @Test
    void compilingNamesTheOperatorsAndTheWayOut() {
        long[] words = new ForestBuilder(1, 1, 1, Forest.Vote.SUM).build(new int[] {~0});
        GraphBuilder b = new GraphBuilder();
        Node rows = b.input("rows", DType.F32, List.of(Size.symbol("n"), Size.ONE));
        List<Node> votes = b.routine(
                RoutineKind.FOREST,
                Map.of(Forest.COLUMNS, Size.ONE),
                List.of(rows, b.constant(NdArray.of(words, words.length))));
        IrGraph graph = b.build(Map.of("votes", votes.get(0)), Map.of());
        assertThatThrownBy(() -> Program.compile(graph, TestDevice.get(), 0))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll("TreeEnsembleClassifier", "on the CPU");
    }
}
