package dev.weft.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.RowStrategy;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.plan.Lowering;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import org.junit.jupiter.api.Test;

class SweepChoiceTest {
    /** Every access is regular along the batch, but that is often 1, and its steps are pages apart. */
    @Test
    void aSoftmaxOfGatheredScoresIsSweptAlongItsRows() {
        Graph g = new Graph();
        Dim<Unnamed> batch = Dim.dynamic("batch");
        Dim<Unnamed> length = Dim.dynamic("length");
        Tensor byDistance = g.input("byDistance", DType.F32, Shape.of(batch, length, Dim.of(512)));
        Tensor distances =
                g.input("distances", DType.I64, Shape.of(length, length)).broadcastTo(Shape.of(batch, length, length));
        Tensor scores = byDistance.takeAlongAxis(2, distances);
        g.output("y", scores.add(scores.transpose(1, 2)).softmax(2));
        assertThat(Lowering.of((IrGraph) g.source()).steps())
                .singleElement()
                .satisfies(step -> assertThat(new RowStrategy((RowKernel) step.kernel()).isAcross())
                        .isFalse());
    }
}
