package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Infers the type of one node and refuses operands that do not fit.
 *
 * <p>Sizes that must agree must be the same expression; {@link GraphBuilder#coerce} bridges those that are not.
 */
final class ShapeRules {
    private final Op op;
    private final List<Node> operands;
    private final Guards guards;

    private ShapeRules(Op op, List<Node> operands, Guards guards) {
        this.op = op;
        this.operands = operands;
        this.guards = guards;
    }

    static TensorType infer(Op op, List<Node> operands, Guards guards) {
        ShapeRules rules = new ShapeRules(op, operands, guards);
        rules.requireOperands();
        return rules.infer();
    }

    /** As {@link #infer}, for a node that {@linkplain Kind#hasResults has results}. */
    static List<TensorType> inferResults(Op op, List<Node> operands, Guards guards) {
        ShapeRules rules = new ShapeRules(op, operands, guards);
        rules.requireOperands();
        if (op instanceof Control control) {
            ControlTypes.check(control, Lists.map(operands, Node::type));
            rules.lengths(SizeUses.attributes(op));
            return control.types();
        }
        rules.require(!Lists.any(operands, operand -> operand.dtype().isComplex()), "takes no complex numbers");
        List<TensorType> types = RoutineTypes.infer((Op.Routine) op, Lists.map(operands, Node::type), guards);
        types.forEach(type -> rules.lengths(type.shape()));
        return types;
    }

    private void requireOperands() {
        require(hasRightArity(), "wrong number of operands");
        for (Node operand : operands) {
            require(
                    operand.kind().hasResults() == (op.kind() == Kind.RESULT),
                    "only a result may, and must, come from a node with results");
        }
    }

    private boolean hasRightArity() {
        int count = operands.size();
        return switch (op.kind()) {
            case INPUT, CONSTANT, STATE, SIZE, IOTA -> count == 0;
            case RANDOM, READ_SIZES, IF, WHILE -> true;
            case CAST, BITCAST, STOP_GRADIENT, BARRIER, RESHAPE, PERMUTE, EXPAND, SLICE, WINDOW, REDUCE, SCAN, RESULT ->
                count == 1;
            case PAD, CONTRACT, CONVOLVE, GATHER -> count == 2;
            case SCATTER -> count == 3;
            case ATTENTION -> count >= AttentionOperands.FEWEST && count <= AttentionOperands.MOST;
            case CONCAT, ROUTINE -> count >= 1;
            case MAP -> count == ((Op.Apply) op).fn().arity();
        };
    }

    private TensorType infer() {
        return switch (op.kind()) {
            case INPUT -> {
                TensorType type = ((Op.Input) op).type();
                yield new TensorType(type.dtype(), lengths(type.shape()));
            }
            case CONSTANT -> ((Op.Constant) op).type();
            case STATE -> ((Op.State) op).variable().type();
            case SIZE -> new TensorType(DType.I64, List.of());
            case IOTA -> new TensorType(DType.I64, lengths(List.of(((Op.Iota) op).length())));
            case RANDOM -> {
                require(
                        Lists.all(operands, x -> x.dtype() == DType.I64 && x.rank() == 0),
                        "a round is an i64 of rank 0");
                yield new TensorType(DType.U32, lengths(((Op.Random) op).shape()));
            }
            case MAP -> map(((Op.Apply) op).fn());
            case CAST -> new TensorType(((Op.Cast) op).target(), first().shape());
            case BITCAST -> bitcast(((Op.Bitcast) op).target());
            case STOP_GRADIENT, BARRIER -> first().type();
            case RESHAPE -> reshape(((Op.Reshape) op).shape());
            case PERMUTE -> permute(((Op.Permute) op).axes());
            case EXPAND -> expand(((Op.Expand) op).shape());
            case SLICE -> slice((Op.Slice) op);
            case PAD -> pad((Op.Pad) op);
            case WINDOW -> window((Op.Window) op);
            case CONCAT -> concat(((Op.Concat) op).axis());
            case REDUCE -> reduce((Op.Reduce) op);
            case SCAN -> scan((Op.Scan) op);
            case CONTRACT -> contract(((Op.Contract) op).result());
            case CONVOLVE -> convolve((Op.Convolve) op);
            case ATTENTION -> attention();
            case GATHER -> shaped(indices(((Op.Gather) op).axis()).shape());
            case SCATTER -> scatter((Op.Scatter) op);
            case RESULT -> result(((Op.Result) op).position());
            case ROUTINE, READ_SIZES, IF, WHILE ->
                throw new IllegalArgumentException(op.kind() + " has no value of its own");
        };
    }

    private TensorType result(int position) {
        require(position >= 0 && position < first().results().size(), "no result " + position);
        return first().results().get(position).type();
    }

    private TensorType map(Fn fn) {
        List<Node> values = fn == Fn.WHERE ? operands.subList(1, 3) : operands;
        require(fn != Fn.WHERE || first().dtype() == DType.BOOL, "the condition must be bool");
        requireOneType(values);
        DType type = values.get(0).dtype();
        require(fn.accepts(type), "not defined for this element type");
        require(Lists.all(operands, operand -> operand.shape().equals(first().shape())), "shapes differ");
        return new TensorType(fn.resultType(type), first().shape());
    }

    private TensorType bitcast(DType target) {
        DType source = first().dtype();
        require(isReal(source) && isReal(target) && source.bits() == target.bits(), "cannot be read as " + target);
        return new TensorType(target, first().shape());
    }

    private TensorType reshape(List<Size> shape) {
        guards.requireEqual(
                first().type().count(),
                Size.product(lengths(shape)),
                () -> "reshape: element counts differ: " + first().shape() + " to " + shape);
        return shaped(shape);
    }

    private TensorType permute(List<Integer> axes) {
        require(
                axes.size() == first().rank() && new HashSet<>(axes).size() == axes.size(),
                "needs each axis once, not " + axes);
        return shaped(Lists.map(axes, this::dim));
    }

    private TensorType expand(List<Size> shape) {
        require(shape.size() == first().rank(), "cannot change the rank");
        for (int axis = 0; axis < shape.size(); axis++) {
            require(dim(axis).is(1) || dim(axis).equals(shape.get(axis)), "can only repeat axes of size 1");
        }
        return shaped(lengths(shape));
    }

    private TensorType slice(Op.Slice slice) {
        require(slice.step() != 0, "the step is 0");
        Size length = length(slice.length());
        Size last = slice.start().plus(length.minus(1).times(slice.step()));
        Size below = (slice.step() > 0 ? slice.start() : last).negate();
        Size beyond = (slice.step() > 0 ? last : slice.start()).plus(1).minus(dim(slice.axis()));
        for (Size excess : List.of(below, beyond)) {
            // An empty slice may start anywhere, hence the minimum.
            guards.requireAtMost(
                    excess.min(length),
                    Size.ZERO,
                    () -> problem(length + " elements from " + slice.start() + " leave axis " + slice.axis()));
        }
        return shaped(with(slice.axis(), length));
    }

    private TensorType pad(Op.Pad pad) {
        requireOneType(operands);
        require(operands.get(1).rank() == 0, "the fill must have rank 0");
        return shaped(
                with(pad.axis(), dim(pad.axis()).plus(length(pad.before())).plus(length(pad.after()))));
    }

    private TensorType window(Op.Window window) {
        List<Size> shape =
                with(window.axis(), windows(dim(window.axis()), window.size(), window.stride(), window.dilation()));
        shape.add(window.size());
        return shaped(shape);
    }

    private Size windows(Size length, Size size, long stride, long dilation) {
        require(stride > 0 && dilation > 0, "strides and dilations must be positive");
        Size span = length(size).minus(1).times(dilation).plus(1);
        Size count = length.minus(span).floorDiv(stride).plus(1);
        guards.requireAtMost(Size.ZERO, count, () -> problem("a window of " + span + " exceeds the length " + length));
        return count;
    }

    private TensorType concat(int axis) {
        requireOneType(operands);
        Size total = Size.ZERO;
        for (Node operand : operands) {
            requireSameOffAxis(operand, axis);
            total = total.plus(operand.dim(axis));
        }
        return shaped(with(axis, total));
    }

    private TensorType reduce(Op.Reduce reduce) {
        requireFold(reduce.combiner());
        List<Size> shape = new ArrayList<>(first().shape());
        int previous = first().rank();
        for (int i = reduce.axes().size() - 1; i >= 0; i--) {
            int axis = reduce.axes().get(i);
            require(axis >= 0 && axis < previous, "axes must exist and ascend");
            shape.remove(axis);
            previous = axis;
        }
        return shaped(shape);
    }

    private TensorType scan(Op.Scan scan) {
        requireFold(scan.combiner());
        return shaped(with(scan.axis(), dim(scan.axis())));
    }

    private TensorType contract(DType result) {
        Node right = operands.get(1);
        requireOneType(operands);
        requireOneBatch();
        require(isReal(first().dtype()) && isReal(result), "needs integers or floats");
        require(first().dim(-1).equals(right.dim(-2)), "inner sizes differ");
        return new TensorType(result, with(first().rank() - 1, right.dim(-1)));
    }

    private TensorType convolve(Op.Convolve convolve) {
        Node weights = operands.get(1);
        int groups = convolve.groups();
        requireOneType(operands);
        require(isReal(first().dtype()), "needs integers or floats");
        require(first().rank() == convolve.axes().size() + 2 && weights.rank() == first().rank(), "ranks differ");
        require(groups > 0 && weights.dim(0).mod(groups).is(0), "the groups must divide the output channels");
        require(dim(1).equals(weights.dim(1).times(groups)), "input channels differ");
        List<Size> shape = new ArrayList<>(List.of(dim(0), weights.dim(0)));
        for (ConvolutionAxis axis : convolve.axes()) {
            require(axis.inputDilation() > 0, "strides and dilations must be positive");
            int at = shape.size();
            shape.add(windows(length(axis.paddedLength(dim(at))), weights.dim(at), axis.stride(), axis.dilation()));
        }
        return shaped(shape);
    }

    private TensorType attention() {
        AttentionOperands<Node> named = AttentionOperands.of(operands);
        Node keys = named.keys();
        Node values = named.values();
        Node mask = named.mask();
        requireOneType(operands.subList(0, mask == null ? 3 : 4));
        requireOneBatch();
        require(first().dtype().isFloat(), "needs floats");
        require(first().dim(-1).equals(keys.dim(-1)), "queries and keys differ in width");
        require(keys.dim(-2).equals(values.dim(-2)), "keys and values differ in length");
        int last = first().rank() - 1;
        require(
                mask == null || mask.shape().equals(with(last, keys.dim(-2))),
                "the mask must have the shape of the scores");
        AttentionOperands.KeyRange<Node> range = named.range();
        if (range != null) {
            TensorType bound = new TensorType(DType.I64, with(last, Size.ONE));
            require(
                    range.first().type().equals(bound) && range.end().type().equals(bound),
                    "a range has two i64 values for each query");
            require(((Op.Attention) op).zeroMaskedRows(), "an empty range must give zeros");
        }
        return shaped(with(last, values.dim(-1)));
    }

    private TensorType scatter(Op.Scatter scatter) {
        Node updates = operands.get(2);
        requireOneType(List.of(first(), updates));
        require(scatter.combiner().accepts(updates.dtype()), "not defined for this element type");
        require(indices(scatter.axis()).shape().equals(updates.shape()), "indices and updates differ in shape");
        return first().type();
    }

    private Node indices(int axis) {
        Node indices = operands.get(1);
        require(indices.dtype().isInteger(), "indices must be integers");
        requireSameOffAxis(indices, axis);
        return indices;
    }

    private void requireSameOffAxis(Node other, int axis) {
        require(other.rank() == first().rank(), "ranks differ");
        require(axis >= 0 && axis < other.rank(), "no axis " + axis);
        require(other.shape().equals(with(axis, other.dim(axis))), "shapes differ beside axis " + axis);
    }

    private void requireOneBatch() {
        int rank = first().rank();
        for (Node operand : operands) {
            require(rank >= 2 && operand.rank() == rank, "operands need one rank, 2 or more");
            require(
                    operand.shape().subList(0, rank - 2).equals(first().shape().subList(0, rank - 2)),
                    "batches differ");
        }
    }

    private void requireFold(Combiner combiner) {
        require(combiner != Combiner.REPLACE && combiner.accepts(first().dtype()), "cannot take the " + combiner);
    }

    private void requireOneType(List<Node> nodes) {
        require(Lists.all(nodes, node -> node.dtype() == nodes.get(0).dtype()), "element types differ");
    }

    private List<Size> lengths(List<Size> shape) {
        for (Size size : shape) {
            length(size);
        }
        return shape;
    }

    private Size length(Size size) {
        guards.requireAtMost(Size.ZERO, size, () -> problem("the size " + size + " is negative"));
        return size;
    }

    private Node first() {
        return operands.get(0);
    }

    private Size dim(int axis) {
        require(axis >= 0 && axis < first().rank(), "no axis " + axis);
        return first().dim(axis);
    }

    private List<Size> with(int axis, Size size) {
        List<Size> shape = new ArrayList<>(first().shape());
        shape.set(axis, size);
        return shape;
    }

    private TensorType shaped(List<Size> shape) {
        return new TensorType(first().dtype(), shape);
    }

    private static boolean isReal(DType type) {
        return type.isFloat() || type.isInteger();
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new InvalidInputException(problem(complaint));
        }
    }

    private String problem(String complaint) {
        Object name = op instanceof Op.Apply apply ? apply.fn() : op.kind();
        String types = operands.stream().map(node -> node.type().toString()).collect(Collectors.joining(", "));
        return name + ": " + complaint + (types.isEmpty() ? "" : ": " + types);
    }
}
