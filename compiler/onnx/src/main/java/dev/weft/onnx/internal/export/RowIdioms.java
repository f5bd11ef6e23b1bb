package dev.weft.onnx.internal.export;

import static dev.weft.onnx.internal.export.Motif.add;
import static dev.weft.onnx.internal.export.Motif.any;
import static dev.weft.onnx.internal.export.Motif.div;
import static dev.weft.onnx.internal.export.Motif.map;
import static dev.weft.onnx.internal.export.Motif.mul;
import static dev.weft.onnx.internal.export.Motif.number;
import static dev.weft.onnx.internal.export.Motif.reduce;
import static dev.weft.onnx.internal.export.Motif.scalar;
import static dev.weft.onnx.internal.export.Motif.sub;
import static dev.weft.onnx.internal.export.Motif.where;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compositions around reductions. All the reductions in one run over the same axes, as the first is named "fold". */
final class RowIdioms {
    private static final Motif X = any("x");
    private static final Motif ONE = number(1);

    private static final Motif SIZE = any("size").spread().beneath(Kind.CAST).spread();
    private static final Motif COUNT = Motif.ANYTHING.when(RowIdioms::isCount);

    private static final Motif SHIFTED = sub(X, perRow(fold(Combiner.MAX, X)));
    private static final Motif WEIGHTS = map(Fn.EXP, SHIFTED).as("weights");
    private static final Motif TOTAL = fold(Combiner.SUM, any("weights"));

    private static final Motif CENTRED = sub(X, perRow(mean(X))).as("centred");
    private static final Motif DEVIATION =
            map(Fn.SQRT, add(mean(mul(CENTRED, CENTRED)).beneath(Kind.RESHAPE), scalar("epsilon")));
    private static final Motif STANDARD = overRows(CENTRED, DEVIATION);
    private static final Motif SCALED = mul(STANDARD, any("scale"));

    static final List<Idiom> ALL = List.of(
            new Idiom(overRows(WEIGHTS, TOTAL), (t, node, match) -> alongOneAxis(t, match, "Softmax")),
            new Idiom(
                    sub(SHIFTED.as("shifted"), perRow(map(Fn.LOG, fold(Combiner.SUM, map(Fn.EXP, any("shifted")))))),
                    // In f64, ONNX Runtime's LogSoftmax passes over a NaN.
                    (t, node, match) -> alongOneAxis(t, match, "LogSoftmax").filter(any -> node.dtype() == DType.F32)),
            new Idiom(add(SCALED, any("shift")).or(SCALED).or(STANDARD), RowIdioms::layerNorm),
            new Idiom(mean(X), RowIdioms::average),
            new Idiom(firstPosition(Combiner.MAX), (t, node, match) -> position(t, match, "ArgMax")),
            new Idiom(firstPosition(Combiner.MIN), (t, node, match) -> position(t, match, "ArgMin")));

    private RowIdioms() {}

    private static Motif fold(Combiner combiner, Motif operand) {
        Motif reduction = reduce(combiner, operand);
        Motif alike =
                reduction.when((node, match) -> node.op(Op.Reduce.class).axes().equals(axes(match)));
        Motif first = reduction.as("fold");
        Motif either = (node, named) -> (named.has("fold") ? alike : first).matches(node, named);
        return either.beneath(Kind.RESHAPE);
    }

    /** Fits a value for each row that is repeated along the row. */
    private static Motif perRow(Motif value) {
        return value.spread()
                .when((node, match) -> Splats.unexpanded(node).shape().equals(FoldForms.keptShape(match.get("fold"))));
    }

    /** Fits a division by a value for each row, or a multiplication by its reciprocal. */
    private static Motif overRows(Motif dividend, Motif divisor) {
        return div(dividend, perRow(divisor)).or(mul(dividend, perRow(div(ONE, divisor))));
    }

    private static Motif mean(Motif operand) {
        Motif total = fold(Combiner.SUM, operand);
        Motif reciprocal = Motif.ANYTHING.when((node, match) -> count(match).isConstant()
                && Splats.is(node, 1.0 / (double) count(match).constant()));
        return div(total, COUNT)
                .or(mul(total, reciprocal))
                .when((node, match) -> node.dtype().isFloat());
    }

    private static boolean isCount(Node node, Match match) {
        Size count = count(match);
        return count.isConstant()
                ? Splats.is(node, (double) count.constant())
                : SIZE.find(node).orElseThrow().get("size").op().equals(new Op.SizeValue(count));
    }

    private static Motif firstPosition(Combiner combiner) {
        Motif extreme = map(Fn.OR, map(Fn.EQ, X, perRow(fold(combiner, X))), map(Fn.NE, X, X));
        Motif positions = Motif.of(Kind.IOTA)
                .spread()
                .when((node, match) -> axes(match).size() == 1
                        && Splats.unexpanded(node).dim(axes(match).get(0)).equals(count(match))
                        && Splats.unexpanded(node).type().count().equals(count(match)));
        return reduce(Combiner.MIN, where(extreme, positions, COUNT))
                .when((node, match) -> node.op(Op.Reduce.class).axes().equals(axes(match)));
    }

    /** Several axes in a row are flattened into one. */
    private static Optional<Shaped> alongOneAxis(Translator t, Match match, String operator) {
        Node x = match.get("x");
        List<Integer> axes = axes(match);
        int first = axes.get(0);
        if (x.dtype().isHalf() || axes.get(axes.size() - 1) - first >= axes.size()) {
            return Optional.empty();
        }
        List<Size> shape = new ArrayList<>(Axes.without(x.shape(), axes));
        shape.add(first, count(match));
        return Optional.of(new Shaped(t.e.apply(operator, Map.of("axis", first), t.edge(x, shape)), shape));
    }

    private static Optional<Shaped> layerNorm(Translator t, Node node, Match match) {
        int first = axes(match).get(0);
        List<Size> row = rowShape(match);
        List<Node> parameters = Stream.of("scale", "shift")
                .filter(match::has)
                .map(match::get)
                .map(Splats::unexpanded)
                .toList();
        List<Size> aligned = Axes.append(Collections.nCopies(first, Size.ONE), row);
        if (node.dtype() != DType.F32
                || first + row.size() != node.rank()
                || !Lists.all(parameters, parameter -> parameter.shape().equals(aligned))) {
            return Optional.empty();
        }
        List<Edge> operands = new ArrayList<>(List.of(t.edge(match.get("x"))));
        parameters.forEach(parameter -> operands.add(t.edge(parameter, row)));
        if (parameters.isEmpty()) {
            operands.add(t.sizes.filled(NdArray.scalar(1f), row));
        }
        Map<String, Object> attributes = Map.of("axis", -row.size(), "epsilon", (float) match.number("epsilon"));
        return Optional.of(
                Translator.whole(node, t.e.apply("LayerNormalization", attributes, operands.toArray(Edge[]::new))));
    }

    /** A runtime's mean of no elements is not NaN, so only an image, which is never empty, may have a dynamic count. */
    private static Optional<Shaped> average(Translator t, Node node, Match match) {
        Node sum = match.get("fold");
        Node x = match.get("x");
        if (node.dtype().isHalf()) {
            return Optional.empty();
        }
        return PoolingForms.average(t, sum).or(() -> {
            boolean ofImage = x.dtype() == DType.F32
                    && x.rank() == 4
                    && x.dim(1).isConstant()
                    && axes(match).equals(List.of(2, 3));
            if (!ofImage && !count(match).isConstant()) {
                return Optional.empty();
            }
            Edge mean = ofImage
                    ? t.e.apply("GlobalAveragePool", t.edge(x))
                    : t.e.applyTo(t.edge(x), "ReduceMean", t.e.longs(axes(match)));
            return Optional.of(new Shaped(mean, FoldForms.keptShape(sum)));
        });
    }

    /** The first NaN counts as the extreme, which runtimes pass over. */
    private static Optional<Shaped> position(Translator t, Match match, String operator) {
        OnnxEmitter e = t.e;
        Map<String, Object> axis = Map.of("axis", axes(match).get(0));
        Edge x = e.widen(t.edge(match.get("x")));
        Edge nans = e.cast(e.apply("IsNaN", x), DType.I32);
        Edge found = e.where(
                e.cast(e.applyTo(nans, "ReduceMax", e.longs(axes(match))), DType.BOOL),
                e.emit("ArgMax", axis, DType.I64, nans),
                e.emit(operator, axis, DType.I64, x));
        return Optional.of(new Shaped(found, FoldForms.keptShape(match.get("fold"))));
    }

    private static List<Integer> axes(Match match) {
        return match.get("fold").op(Op.Reduce.class).axes();
    }

    private static Size count(Match match) {
        return Size.product(rowShape(match));
    }

    private static List<Size> rowShape(Match match) {
        return Lists.map(axes(match), match.get("fold").operand(0)::dim);
    }
}
