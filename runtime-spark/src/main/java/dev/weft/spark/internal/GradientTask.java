package dev.weft.spark.internal;

import dev.weft.Program;
import dev.weft.PureGraph;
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
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;

/**
 * An executor's part of one training step: runs {@link SplitStep#gradientGraph()} over a partition's batches.
 *
 * @param stateOutputs the outputs that are new values of states, and not the loss or its gradients
 * @param divisorsPerRow each of the {@link Divisors} of the whole step, over its number of rows
 */
public record GradientTask(
        RowSignature signature,
        Set<String> stateOutputs,
        Map<String, Double> divisorsPerRow,
        long seed,
        long stepNumber)
        implements Serializable {
    /**
     * Returns the sums of the program's outputs.
     *
     * @param states as from {@link SplitStep#stateValues()}
     */
    public WeightedSums sum(Program program, Map<String, Object> states, Iterator<List<Example>> batches) {
        WeightedSums sums = new WeightedSums();
        runAll(program, states, batches, (outputs, rows) -> addRun(sums, outputs, rows));
        return sums;
    }

    /** As {@link #sum}, for {@link SplitStep#divisorGraph()}. Both passes draw the same random numbers. */
    public WeightedSums sumDivisors(Program program, Map<String, Object> states, Iterator<List<Example>> batches) {
        WeightedSums sums = new WeightedSums();
        runAll(program, states, batches, (outputs, rows) -> {
            outputs.forEach((name, divisor) -> sums.addRun(name, divisor, 1));
            sums.addRun(Divisors.ROWS, NdArray.scalar((long) rows), 1);
        });
        return sums;
    }

    /** Returns this task with the divisors that all partitions' {@link #sumDivisors} found. */
    public GradientTask withDivisors(WeightedSums sums) {
        Map<String, Double> found = new HashMap<>(divisorsPerRow);
        found.replaceAll((name, old) -> sums.mean(name)[0] / sums.mean(Divisors.ROWS)[0]);
        return new GradientTask(signature, stateOutputs, found, seed, stepNumber);
    }

    private void runAll(
            Program program,
            Map<String, Object> states,
            Iterator<List<Example>> batches,
            ObjIntConsumer<Map<String, NdArray>> afterRun) {
        Map<String, NdArray> inputs = stateInputs(program, states);
        // A task that Spark repeats draws the same numbers, and no two tasks do.
        SplittableRandom randomSteps =
                new SplittableRandom(new SplittableRandom(stepNumber).nextLong() + TaskContext.getPartitionId());
        Map<String, NdArray> outputs = null;
        while (batches.hasNext()) {
            for (List<Example> run : runsOf(batches.next())) {
                inputs.putAll(Example.stack(signature.inputs(), run));
                if (program.inputs().containsKey(PureGraph.RANDOM_STEP)) {
                    inputs.put(PureGraph.RANDOM_SEED, NdArray.scalar(seed));
                    inputs.put(PureGraph.RANDOM_STEP, NdArray.scalar(randomSteps.nextLong()));
                }
                divisorsPerRow.forEach((name, perRow) -> {
                    TensorSpec spec = Objects.requireNonNull(program.inputs().get(PureGraph.inputFor(name)));
                    inputs.put(spec.name(), NdArray.scalar(spec.dtype(), perRow * run.size()));
                });
                if (outputs == null) {
                    outputs = program.allocateOutputs(inputs);
                }
                program.runInto(inputs, outputs);
                afterRun.accept(outputs, run.size());
            }
        }
    }

    /** A run counts by what its loss is a mean over. Its states, such as running statistics, come from all its rows. */
    private void addRun(WeightedSums sums, Map<String, NdArray> outputs, int rows) {
        NdArray labels = outputs.getOrDefault(SplitStep.LABELS_COUNTED, null);
        long terms = labels == null || !divisorsPerRow.isEmpty() ? rows : labels.getLong(0);
        outputs.forEach((name, values) -> sums.addRun(
                name, values, name.equals(SplitStep.LABELS_COUNTED) ? 1 : stateOutputs.contains(name) ? rows : terms));
    }

    private static Map<String, NdArray> stateInputs(Program program, Map<String, Object> states) {
        Map<String, NdArray> inputs = new HashMap<>();
        states.forEach((name, data) -> {
            TensorSpec spec = Objects.requireNonNull(program.inputs().get(name));
            inputs.put(name, NdArray.of(spec.dtype(), data, spec.shape()));
        });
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
