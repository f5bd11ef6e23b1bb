package dev.weft.spark.internal;

import dev.weft.AbstractTensor;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.PureGraph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.optim.Checkpoint;
import dev.weft.optim.Optimizer;
import dev.weft.shape.Shape;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * A training step in two halves. The executors' half is a pure function from states and rows to results: the loss,
 * the gradients, and new values for states such as running statistics. So tasks may overlap and be repeated. The
 * driver's half takes the means of those results and changes all state at once.
 */
public final class SplitStep {
    /** The output that tells how many labels the loss is a mean over, or their classes' total weight, if it has such a count. */
    static final String LABELS_COUNTED = "labels counted";

    private static final String LOSS = "loss";
    private static final String GRADIENT = "gradient of ";

    private final Optimizer optimizer;
    private final Map<String, Tensor> divisors;
    private final PureGraph executorsHalf;
    private final RowSignature signature;
    private final Program driversHalf;

    public SplitStep(Optimizer optimizer, AbstractTensor<?> loss, long seed) {
        Map<String, Tensor> gradients = optimizer.gradients(loss);
        Map<String, AbstractTensor<?>> results = new LinkedHashMap<>(Map.of(LOSS, loss));
        gradients.forEach((parameter, gradient) -> results.put(GRADIENT + parameter, gradient));
        this.divisors = Divisors.of(loss);
        results.putAll(divisors);
        Losses.labelsCounted(loss).ifPresent(count -> results.put(LABELS_COUNTED, count));

        this.optimizer = optimizer;
        this.executorsHalf = PureGraph.of(loss.graph(), results, divisors.keySet());
        if (optimizer.states().values().stream().anyMatch(executorsHalf::assigns)) {
            throw new InvalidInputException("the graph already updates the optimiser's state. SparkTrainer takes the"
                    + " place of minimize, so leave that out.");
        }
        this.signature = RowSignature.of(
                loss.graph().inputSpecs().values(),
                List.of(),
                executorsHalf.graph().unboundDimensions());
        this.driversHalf = updateGraph(gradients.keySet()).compile(Device.cpu(), seed);
    }

    public RowSignature signature() {
        return signature;
    }

    public Graph gradientGraph() {
        return executorsHalf.graph();
    }

    /** Returns the graph of the pass that finds the {@link Divisors}, if the loss needs one. */
    public Optional<Graph> divisorGraph() {
        return divisors.isEmpty() ? Optional.empty() : Optional.of(Divisors.only(divisors.keySet(), gradientGraph()));
    }

    /** Returns the executors' part of the next step, whose number a checkpoint restores. Its divisors are yet to be found. */
    public GradientTask nextTask() {
        Map<String, Double> ones = new HashMap<>();
        divisors.keySet().forEach(name -> ones.put(name, 1.0));
        long number = optimizer.steps() + ((optimizer.accumulatedRuns() + optimizer.skippedSteps()) << Integer.SIZE);
        return new GradientTask(signature, Set.copyOf(executorsHalf.stateOutputs()), ones, driversHalf.seed(), number);
    }

    /** Returns a copy of the storage of each state that the executors read, by the name of its input. */
    public Map<String, Object> stateValues() {
        Map<String, Object> values = new HashMap<>();
        executorsHalf.stateInputs().forEach((name, value) -> values.put(name, value.data()));
        return values;
    }

    /** Completes a step, and returns its loss. */
    public double update(WeightedSums sums) {
        Map<String, NdArray> inputs = new HashMap<>();
        driversHalf.inputs().forEach((name, input) -> {
            double[] values = name.equals(LABELS_COUNTED) ? sums.total(name) : sums.mean(name);
            inputs.put(name, NdArray.of(values, input.shape()));
        });
        driversHalf.run(inputs);
        return sums.mean(LOSS)[0];
    }

    public Checkpoint checkpoint(Map<String, ? extends State<?>> model) {
        return new Checkpoint(model, optimizer, driversHalf);
    }

    /**
     * Returns a graph that takes the f64 mean of each gradient and of each state's new value. The count of labels weights the
     * step among those that accumulate.
     */
    private Graph updateGraph(Set<String> parameters) {
        Graph update = new Graph();
        Map<String, Tensor> results = executorsHalf.graph().outputs();
        Map<String, Tensor> gradients = new HashMap<>();
        parameters.forEach(parameter -> gradients.put(parameter, meanOf(GRADIENT + parameter, results, update)));
        if (results.containsKey(LABELS_COUNTED)) {
            optimizer.apply(gradients, update.input(LABELS_COUNTED, DType.F64, Shape.of()));
        } else {
            optimizer.apply(gradients);
        }
        Map<String, Tensor> newStates = new HashMap<>();
        executorsHalf.stateOutputs().forEach(name -> newStates.put(name, meanOf(name, results, update)));
        executorsHalf.assignStates(newStates);
        return update;
    }

    /** Declares the input for a result's mean, and returns it in the result's type. */
    private static Tensor meanOf(String name, Map<String, Tensor> results, Graph update) {
        Tensor result = Objects.requireNonNull(results.get(name));
        if (result.dtype().isComplex()) {
            throw new InvalidInputException("training on Spark cannot average the complex value " + result);
        }
        Tensor mean = update.input(name, DType.F64, result.shape());
        return (result.dtype().isFloat() ? mean : mean.round()).cast(result.dtype());
    }
}
