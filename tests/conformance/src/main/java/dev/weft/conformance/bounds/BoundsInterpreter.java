package dev.weft.conformance.bounds;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.reference.ReferenceControl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The reference interpreter, on intervals. An exact primitive of exact operands allows one value. An inexact one allows
 * its stated error about an f64 evaluation, and later primitives carry that doubt along, through cancellation and
 * discontinuities too.
 */
public final class BoundsInterpreter {
    private final Node node;
    private final List<Bounds> operands;
    private final Environment environment;

    private BoundsInterpreter(Node node, List<Bounds> operands, Environment environment) {
        this.node = node;
        this.operands = operands;
        this.environment = environment;
    }

    /** Returns the bounds of every node of a graph. */
    public static Map<Node, Bounds> run(IrGraph graph, Map<String, NdArray> inputs, Environment given) {
        Environment environment = Interpreter.bind(graph, inputs, given);
        Map<Node, Bounds> values = new HashMap<>();
        for (Node input : graph.inputs()) {
            values.put(
                    input,
                    Bounds.exactly(Objects.requireNonNull(
                            inputs.get(input.op(Op.Input.class).name()))));
        }
        complete(graph, values, environment);
        return values;
    }

    /** Adds the bounds of a graph's nodes to those that are known, among which are its inputs'. Indices must be exact. */
    public static void complete(IrGraph graph, Map<Node, Bounds> known, Environment given) {
        Environment environment = given;
        for (Node node : graph.nodes()) {
            List<Bounds> operands = node.kind() == Kind.RESULT ? List.of() : Lists.map(node.operands(), known::get);
            if (node.kind().isControl()) {
                ReferenceControl.Outcome<Bounds> outcome =
                        new ControlBounds().evaluate(graph, node, operands, environment);
                environment = outcome.environment();
                keep(node, outcome.results(), known);
            } else if (node.kind().hasResults()) {
                keep(node, results(node, operands, environment), known);
            } else if (!known.containsKey(node)) {
                known.put(node, new BoundsInterpreter(node, operands, environment).evaluate());
            }
        }
        for (IndexCheck check : graph.checks()) {
            Interpreter.check(
                    check, Objects.requireNonNull(known.get(check.indices())).low(), environment);
        }
    }

    private static void keep(Node node, List<Bounds> results, Map<Node, Bounds> known) {
        IntStream.range(0, results.size()).forEach(i -> known.put(node.results().get(i), results.get(i)));
    }

    /** Returns the bounds of a node's results. But for a transform, they are known only where all its operands are exact. */
    private static List<Bounds> results(Node node, List<Bounds> operands, Environment environment) {
        List<NdArray> ofLowEnds = Interpreter.evaluateResults(node, Lists.map(operands, Bounds::low), environment);
        if (node.op() instanceof Op.Routine routine
                && (routine.routine() == RoutineKind.FOURIER || routine.routine() == RoutineKind.REAL_FOURIER)) {
            return FourierBounds.of(operands, ofLowEnds);
        }
        return Lists.map(ofLowEnds, Lists.all(operands, Bounds::isExact) ? Bounds::exactly : Bounds::unknown);
    }

    private Bounds evaluate() {
        if ((node.kind() == Kind.GATHER || node.kind() == Kind.SCATTER)
                && !operands.get(1).isExact()) {
            throw new IllegalArgumentException("the indices of " + node + " depend on rounding");
        }
        return switch (node.kind()) {
            case INPUT, CONSTANT, STATE, SIZE, IOTA, RANDOM ->
                Bounds.exactly(reference(Lists.map(operands, Bounds::low)));
            case STOP_GRADIENT, BARRIER, RESHAPE, PERMUTE, EXPAND, SLICE, PAD, WINDOW, CONCAT, GATHER -> atBothEnds();
            case MAP -> map(node.op(Op.Apply.class).fn());
            case CAST -> operands.get(0).isWhole() || node.dtype() == DType.BOOL ? whereExact() : atBothEnds();
            case BITCAST -> bitcast();
            case ROUTINE, READ_SIZES, IF, WHILE, RESULT ->
                throw new IllegalArgumentException(node + " has no value of its own");
            case REDUCE -> fold(node.op(Op.Reduce.class).combiner());
            case SCAN -> fold(node.op(Op.Scan.class).combiner());
            case SCATTER -> scatter(node.op(Op.Scatter.class));
            case CONTRACT, CONVOLVE -> product();
            case ATTENTION -> AttentionBounds.of(node.op(Op.Attention.class), operands, this::reference);
        };
    }

    private Bounds map(Fn fn) {
        DType type = operands.get(operands.size() - 1).dtype();
        if (fn == Fn.WHERE) {
            boolean[] undecided = operands.get(0).inexactElements();
            return atBothEnds().forget(i -> undecided[i]);
        }
        if (fn == Fn.REAL || fn == Fn.IMAG || fn == Fn.COMPLEX) {
            return atBothEnds();
        }
        if (type.isComplex() && (fn == Fn.ABS || fn == Fn.DIV)) {
            return MapBounds.ofComplex(fn, operands, whereExact());
        }
        boolean byParts = type.isFloat() || (type.isComplex() && (fn == Fn.ADD || fn == Fn.SUB || fn == Fn.NEG));
        boolean exact = !fn.isElementary() && operands.stream().allMatch(Bounds::isExact);
        return byParts && !exact ? MapBounds.of(fn, operands, whereExact()) : whereExact();
    }

    /** The sign and payload of a NaN are not specified. */
    private Bounds bitcast() {
        NdArray source = operands.get(0).low();
        return whereExact().forget(i -> Double.isNaN(source.getDouble(i)));
    }

    private Bounds fold(Combiner combiner) {
        Bounds x = operands.get(0);
        if (!x.isWhole() && combiner == Combiner.SUM) {
            return SumBounds.of(node.dtype(), operands, terms(), this::reference);
        }
        if (!x.isWhole() && combiner == Combiner.PRODUCT) {
            return ProductBounds.of(x, terms(), this::reference);
        }
        Op any = node.op() instanceof Op.Reduce reduce
                ? new Op.Reduce(Combiner.MAX, reduce.axes())
                : new Op.Scan(Combiner.MAX, node.op(Op.Scan.class).axis());
        NdArray tainted = reference(any, List.of(flags(x, Bounds::unknownElements)));
        return atBothEnds().forget(i -> tainted.getLong(i) != 0);
    }

    private Bounds scatter(Op.Scatter scatter) {
        if (scatter.combiner() == Combiner.REPLACE) {
            return atBothEnds();
        }
        Function<Bounds, boolean[]> doubtful = Bounds::inexactElements;
        NdArray tainted = reference(
                new Op.Scatter(scatter.axis(), Combiner.MAX),
                List.of(flags(operands.get(0), doubtful), operands.get(1).low(), flags(operands.get(2), doubtful)));
        return atBothEnds().forget(i -> tainted.getLong(i) != 0);
    }

    private Bounds product() {
        List<Bounds> factors = new ArrayList<>();
        for (Bounds operand : operands) {
            Op cast = new Op.Cast(node.dtype());
            long[] shape = operand.low().shape();
            Bounds converted = new Bounds(
                    Interpreter.evaluate(cast, List.of(operand.low()), shape, environment),
                    Interpreter.evaluate(cast, List.of(operand.high()), shape, environment));
            boolean[] unknown = operand.unknownElements();
            factors.add(converted.forget(i -> unknown[i]));
        }
        if (node.dtype().isInteger()) {
            NdArray value = reference(operands.stream().map(Bounds::low).toList());
            return factors.stream().allMatch(Bounds::isExact) ? Bounds.exactly(value) : Bounds.unknown(value);
        }
        Op wide = node.kind() == Kind.CONTRACT ? new Op.Contract(DType.F64) : node.op();
        return SumBounds.of(node.dtype(), factors, terms(), arrays -> reference(wide, arrays));
    }

    /** Returns the most terms that meet in one element of the result. */
    private long terms() {
        NdArray last = operands.get(operands.size() - 1).low();
        return switch (node.kind()) {
            case REDUCE ->
                node.op(Op.Reduce.class).axes().stream().mapToLong(last::dim).reduce(1, (a, b) -> a * b);
            case SCAN -> last.dim(node.op(Op.Scan.class).axis());
            case CONTRACT -> last.dim(-2);
            default -> last.size() / Math.max(1, last.dim(0));
        };
    }

    /** For primitives that only move values or that rise with them. */
    private Bounds atBothEnds() {
        NdArray low = reference(operands.stream().map(Bounds::low).toList());
        return operands.stream().allMatch(Bounds::isExact)
                ? Bounds.exactly(low)
                : new Bounds(low, reference(operands.stream().map(Bounds::high).toList()));
    }

    /** For elementwise primitives: the reference's value, known only where every operand is exact. */
    private Bounds whereExact() {
        Bounds result =
                Bounds.exactly(reference(operands.stream().map(Bounds::low).toList()));
        for (Bounds operand : operands) {
            boolean[] inexact = operand.inexactElements();
            result = result.forget(i -> inexact[i]);
        }
        return result;
    }

    private static NdArray flags(Bounds bounds, Function<Bounds, boolean[]> which) {
        return NdArray.of(which.apply(bounds), bounds.low().shape());
    }

    private NdArray reference(List<NdArray> arrays) {
        return reference(node.op(), arrays);
    }

    private NdArray reference(Op op, List<NdArray> arrays) {
        return Interpreter.evaluate(op, arrays, node.type().evaluate(environment::dimension), environment);
    }
}
