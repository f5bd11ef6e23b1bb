package dev.weft.spark.internal;

import dev.weft.Program;
import dev.weft.TensorSpec;
import dev.weft.array.NdArray;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;

/** An executor's part of one training step: runs {@link SplitStep#gradientGraph()} over a partition's batches. */
public record GradientTask(RowSignature signature, long stepNumber) implements Serializable {
    /**
     * Returns the sums of the program's outputs.
     *
     * @param states as from {@link SplitStep#stateValues()}
     */
    public WeightedSums sum(Program program, Object[] states, Iterator<List<Example>> batches) {
        Map<String, NdArray> inputs = stateInputs(program, states);
        // A task that Spark repeats draws the same numbers, and no two tasks do.
        SplittableRandom randomSteps =
                new SplittableRandom(new SplittableRandom(stepNumber).nextLong() + TaskContext.getPartitionId());
        WeightedSums sums = new WeightedSums();
        Map<String, NdArray> outputs = null;
        while (batches.hasNext()) {
            for (List<Example> run : runsOf(batches.next())) {
                inputs.putAll(Example.stack(signature.inputs(), run));
                if (program.inputs().containsKey(SplitStep.RANDOM_STEP)) {
                    inputs.put(SplitStep.RANDOM_STEP, NdArray.scalar(randomSteps.nextLong()));
                }
                if (outputs == null) {
                    outputs = program.allocateOutputs(inputs);
                }
                program.runInto(inputs, outputs);
                sums.addRun(outputs.values(), run.size());
            }
        }
        return sums;
    }

    private static Map<String, NdArray> stateInputs(Program program, Object[] states) {
        Map<String, NdArray> inputs = new HashMap<>();
        for (int i = 0; i < states.length; i++) {
            TensorSpec spec = Objects.requireNonNull(program.inputs().get(SplitStep.stateInput(i)));
            inputs.put(spec.name(), NdArray.of(spec.dtype(), states[i], spec.shape()));
        }
        return inputs;
    }

    /** Splits a batch into rows of equal sizes. */
    private Collection<List<Example>> runsOf(List<Example> batch) {
        if (signature.mostRows() == 1) {
            return batch.stream().map(List::of).toList();
        }
        return batch.stream()
                .collect(Collectors.groupingBy(Example::sizes, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
