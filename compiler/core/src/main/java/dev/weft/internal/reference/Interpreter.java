package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IndexRule;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Evaluates a graph one primitive at a time, storing every value in full.
 *
 * <p>Where a primitive leaves the order of rounding open (sums, products, contractions, attention, elementary
 * functions), it is computed in f64 and rounded at the end, so the result is close to the true value.
 */
public final class Interpreter {
    /** What a run computed. The state variables themselves are left as they were. */
    public record Result(Map<String, NdArray> outputs, Map<StateVariable, NdArray> assignments) {}

    private Interpreter() {}

    /** Returns the outputs of a graph whose inputs carry all its dimensions, with seed and step 0. */
    public static Map<String, NdArray> run(IrGraph graph, Map<String, NdArray> inputs) {
        return run(graph, inputs, Environment.EMPTY).outputs();
    }

    /** Runs a graph. The environment need only bind the dimensions that no input carries. */
    public static Result run(IrGraph graph, Map<String, NdArray> inputs, Environment given) {
        Environment environment = bind(graph, inputs, given);
        List<Node> nodes = graph.nodes();
        Set<Node> roots = new HashSet<>(graph.roots());
        Map<Node, List<IndexCheck>> checks =
                graph.checks().stream().collect(Collectors.groupingBy(IndexCheck::indices));
        Set<String> late = graph.sizesFromData();
        Map<Node, Node> lastUser = new HashMap<>();
        nodes.forEach(node -> node.operands().forEach(operand -> lastUser.put(operand, node)));

        Map<Node, NdArray> values = new HashMap<>();
        Map<Node, List<NdArray>> results = new HashMap<>();
        for (Node node : nodes) {
            if (node.kind().isControl()) {
                ReferenceControl.Outcome<NdArray> outcome = ReferenceControl.ON_ARRAYS.evaluate(
                        graph, node, Lists.map(node.operands(), values::get), environment);
                results.put(node, outcome.results());
                environment = outcome.environment();
                continue;
            }
            if (node.kind().hasResults()) {
                results.put(node, evaluateResults(node, Lists.map(node.operands(), values::get), environment));
                continue;
            }
            NdArray value = switch (node.kind()) {
                case INPUT -> InputBinder.valueOf(node, inputs);
                case RESULT ->
                    Objects.requireNonNull(results.get(node.operand(0)))
                            .get(node.op(Op.Result.class).position());
                default -> evaluate(node, Lists.map(node.operands(), values::get), environment);
            };
            for (IndexCheck check : checks.getOrDefault(node, List.of())) {
                if (Collections.disjoint(check.bound().symbols(), late)) {
                    check(check, value, environment);
                }
            }
            values.put(node, value);
            node.operands().stream()
                    .filter(operand -> node.equals(lastUser.get(operand)) && !roots.contains(operand))
                    .forEach(values::remove);
        }
        for (IndexCheck check : graph.checks()) {
            if (!Collections.disjoint(check.bound().symbols(), late)) {
                check(check, Objects.requireNonNull(values.get(check.indices())), environment);
            }
        }
        return new Result(copies(graph.outputs(), values), copies(graph.assignments(), values));
    }

    /** Checks the inputs and the guards, and returns the environment with the dimensions that the inputs carry. */
    public static Environment bind(IrGraph graph, Map<String, NdArray> inputs, Environment given) {
        Environment environment = InputBinder.bind(graph.inputs(), inputs, given);
        graph.guardsAtStart().forEach(guard -> guard.check(environment::dimension));
        return environment;
    }

    /** Throws, naming the first index that is out of range, if there is one. */
    public static void check(IndexCheck check, NdArray indices, Environment environment) {
        IndexRule rule = check.rule();
        if (!rule.faults().isEmpty() && indices.size() == 1) {
            rule.fault(indices.getLong(0)).ifPresent(fault -> {
                throw new InvalidInputException(rule.operation() + ": " + fault);
            });
        }
        Lookups.resolve(indices, environment.evaluate(check.bound()), rule.operation(), rule.fromEnd());
    }

    /** Evaluates a routine. */
    public static List<NdArray> evaluateResults(Node node, List<NdArray> operands, Environment environment) {
        return ReferenceRoutines.evaluate(
                node.op(Op.Routine.class).withSizes(size -> Size.of(environment.evaluate(size))),
                operands,
                Lists.map(node.results(), result -> result.type().evaluate(environment::dimension)));
    }

    /** Evaluates one node that has static sizes and is neither an input nor random. */
    public static NdArray evaluate(Node node, List<NdArray> operands) {
        return evaluate(node, operands, Environment.EMPTY);
    }

    /** Evaluates one node other than an input. The result may share storage with an operand or a constant. */
    public static NdArray evaluate(Node node, List<NdArray> operands, Environment environment) {
        return evaluate(node.op(), operands, node.type().evaluate(environment::dimension), environment);
    }

    /** Evaluates a primitive, given the shape of its result. The element types are those of the operands. */
    public static NdArray evaluate(Op op, List<NdArray> operands, long[] shape, Environment environment) {
        return switch (op.kind()) {
            case INPUT, ROUTINE, READ_SIZES, IF, WHILE, RESULT ->
                throw new IllegalArgumentException(op.kind() + " has no value of its own");
            case CONSTANT -> ((Op.Constant) op).value();
            case STATE -> ((Op.State) op).variable().snapshot();
            case SIZE -> NdArray.scalar(environment.evaluate(((Op.SizeValue) op).size()));
            case IOTA -> NdArray.of(LongStream.range(0, Layout.count(shape)).toArray(), shape);
            case RANDOM ->
                NdArray.of(
                        DType.U32,
                        Threefry.words(
                                environment.seed(),
                                environment.step(),
                                ((Op.Random) op).stream(),
                                Layout.count(shape),
                                operands.stream()
                                        .mapToLong(round -> round.getLong(0))
                                        .toArray()),
                        shape);
            case MAP -> Maps.apply(((Op.Apply) op).fn(), operands);
            case CAST -> Casts.cast(operands.get(0), ((Op.Cast) op).target());
            case BITCAST -> Casts.bitcast(operands.get(0), ((Op.Bitcast) op).target());
            case STOP_GRADIENT, BARRIER, RESHAPE -> operands.get(0).reshape(shape);
            case PERMUTE -> Views.permute(operands.get(0), ((Op.Permute) op).axes(), shape);
            case EXPAND -> Views.expand(operands.get(0), shape);
            case SLICE -> Views.slice(operands.get(0), (Op.Slice) op, shape, environment);
            case PAD -> Views.pad(operands.get(0), operands.get(1), (Op.Pad) op, shape, environment);
            case WINDOW -> Views.window(operands.get(0), (Op.Window) op, shape);
            case CONCAT -> Views.concat(operands, ((Op.Concat) op).axis(), shape);
            case REDUCE -> Folds.reduce(operands.get(0), (Op.Reduce) op, shape);
            case SCAN -> Folds.scan(operands.get(0), (Op.Scan) op);
            case CONTRACT -> Products.contract(operands.get(0), operands.get(1), ((Op.Contract) op).result(), shape);
            case CONVOLVE ->
                Convolution.convolve(operands.get(0), operands.get(1), (Op.Convolve) op, shape, environment);
            case ATTENTION -> ReferenceAttention.attend(operands, (Op.Attention) op, shape);
            case GATHER -> Lookups.gather(operands.get(0), operands.get(1), ((Op.Gather) op).axis());
            case SCATTER -> Lookups.scatter(operands.get(0), operands.get(1), operands.get(2), (Op.Scatter) op);
        };
    }

    private static <K> Map<K, NdArray> copies(Map<K, Node> nodes, Map<Node, NdArray> values) {
        Map<K, NdArray> result = new LinkedHashMap<>();
        nodes.forEach((key, node) ->
                result.put(key, Objects.requireNonNull(values.get(node)).copy()));
        return result;
    }
}
