package dev.weft.conformance.random;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.conformance.bounds.Bounds;
import dev.weft.conformance.bounds.BoundsInterpreter;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.state.StateCell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;

/** A graph, a seed for its random numbers, and the runs to make with one compilation of it. */
public record GraphTrial(IrGraph graph, long seed, List<Run> runs) {
    /** The inputs of one run, and the size of each dynamic dimension that they may not carry. */
    public record Run(Map<String, NdArray> inputs, Map<String, Long> dimensions) {}

    /** Returns a trial of one run, whose inputs carry every dimension. */
    public static GraphTrial of(IrGraph graph, Map<String, NdArray> inputs) {
        return new GraphTrial(graph, 0, List.of(new Run(inputs, Map.of())));
    }

    /** Describes the first way in which the device departs from the reference, if it does. State is left alone. */
    public Optional<String> failureOn(Device device) {
        IrGraph live = withFreshState();
        try (Program program = Program.compile(live, device, seed)) {
            for (int i = 0; i < runs.size(); i++) {
                Optional<String> failure = attempt(live, program, runs.get(i));
                if (failure.isPresent()) {
                    return Optional.of("run " + i + ": " + failure.get());
                }
            }
            return Optional.empty();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            return Optional.of(cause + " at "
                    + Arrays.stream(cause.getStackTrace()).limit(6).toList());
        }
    }

    /** Returns the bounds of every node in a run that comes first. */
    public Map<Node, Bounds> bounds(Run run) {
        return BoundsInterpreter.run(graph, run.inputs(), new Environment(run.dimensions(), seed, 0));
    }

    @Override
    public String toString() {
        return GraphPrinter.print(graph) + "with "
                + runs.stream().map(Run::dimensions).toList();
    }

    private Optional<String> attempt(IrGraph live, Program unbound, Run run) {
        Program program = unbound;
        for (Map.Entry<String, Long> dimension : run.dimensions().entrySet()) {
            program = program.bind(dimension.getKey(), dimension.getValue());
        }
        Map<Node, Bounds> expected;
        try {
            expected = BoundsInterpreter.run(
                    live, run.inputs(), new Environment(run.dimensions(), seed, program.randomStep()));
        } catch (InvalidInputException refusal) {
            return refuses(program, run) ? Optional.empty() : Optional.of("no refusal of: " + refusal.getMessage());
        }
        Map<String, NdArray> inputs = new HashMap<>();
        run.inputs().forEach((name, value) -> inputs.put(name, value.copy()));
        // Outputs start as noise, so that an element that no kernel writes cannot pass for a zero.
        SplittableRandom noise = new SplittableRandom(seed);
        Map<String, NdArray> outputs = new HashMap<>();
        program.allocateOutputs(inputs)
                .forEach((name, array) -> outputs.put(name, Values.ORDINARY.draw(noise, array.dtype(), array.shape())));
        program.runInto(inputs, outputs);

        List<String> failures = new ArrayList<>();
        live.outputs()
                .forEach((name, node) -> Objects.requireNonNull(expected.get(node))
                        .violation(Objects.requireNonNull(outputs.get(name)))
                        .ifPresent(violation -> failures.add(name + ": " + violation)));
        live.assignments()
                .forEach((variable, node) -> Objects.requireNonNull(expected.get(node))
                        .violation(variable.snapshot())
                        .ifPresent(violation -> failures.add("state " + variable.name() + ": " + violation)));
        if (!inputs.equals(run.inputs())) {
            failures.add("the run wrote to an input");
        }
        return failures.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", failures));
    }

    private static boolean refuses(Program program, Run run) {
        try {
            program.run(run.inputs());
            return false;
        } catch (InvalidInputException expected) {
            return true;
        }
    }

    private IrGraph withFreshState() {
        Map<StateVariable, StateVariable> cells = new HashMap<>();
        IrGraph reading = GraphRewriter.rewrite(
                graph,
                (builder, node, operands) -> builder.add(
                        node.op() instanceof Op.State state ? new Op.State(cell(cells, state.variable())) : node.op(),
                        operands));
        Map<StateVariable, Node> assignments = new LinkedHashMap<>();
        reading.assignments().forEach((variable, value) -> assignments.put(cell(cells, variable), value));
        return reading.withAssignments(assignments);
    }

    private static StateVariable cell(Map<StateVariable, StateVariable> cells, StateVariable variable) {
        return cells.computeIfAbsent(variable, key -> new StateCell(key.name(), key.snapshot()));
    }
}
