package dev.weft.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.CrossEntropyOptions;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.optim.Sgd;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two halves of a step, with no cluster between them. */
class SplitStepTest {
    @ParameterizedTest
    @CsvSource({"F32, false", "F32, true", "F64, true"})
    void stepsThatAccumulateCountByTheirLabelsAsOneBatchDoes(DType type, boolean classWeights) {
        State<Tensor> whole = State.of("logits", NdArray.zeros(type, 3));
        Tensor wholeLoss = loss(whole, classWeights);
        new Sgd(1).build(Map.of("logits", whole)).minimize(wholeLoss);
        wholeLoss.graph().compile().run(Map.of("label", NdArray.of(new long[] {0, 1, 1, 2}, 4)));

        State<Tensor> split = State.of("logits", NdArray.zeros(type, 3));
        SplitStep step =
                new SplitStep(new Sgd(1).accumulate(3).build(Map.of("logits", split)), loss(split, classWeights), 0);
        take(step, 0, -100);
        take(step, -100);
        take(step, 1, 1, 2);
        assertThat(split.snapshot().toDoubleArray())
                .containsExactly(whole.snapshot().toDoubleArray(), within(1e-6));
    }

    private static Tensor loss(State<Tensor> logits, boolean classWeights) {
        Graph g = new Graph();
        Dim<?> batch = Dim.dynamic("batch");
        CrossEntropyOptions options = CrossEntropyOptions.defaults();
        return Losses.crossEntropy(
                g.read(logits).broadcastTo(Shape.of(batch, Dim.of(3))),
                g.input("label", DType.I64, Shape.of(batch)),
                classWeights ? options.classWeights(1, 2, 4) : options);
    }

    private static void take(SplitStep step, long... labels) {
        List<List<Example>> batches = LongStream.of(labels)
                .mapToObj(label -> List.of(new Example(List.of(NdArray.scalar(label)))))
                .toList();
        GradientTask task = step.divisorGraph()
                .map(graph -> step.nextTask().sumDivisors(graph.compile(), step.stateValues(), batches.iterator()))
                .map(step.nextTask()::withDivisors)
                .orElseGet(step::nextTask);
        try (Program gradients = step.gradientGraph().compile()) {
            step.update(task.sum(gradients, step.stateValues(), batches.iterator()));
        }
    }
}
