package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.DataSizes;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.Optional;

/** Tensors made from attributes, shapes and positions. */
final class CreationOps {
    private CreationOps() {}

    static void register(OperatorTable table) {
        table.add("Constant", CreationOps::constant);
        table.add("ConstantOfShape", CreationOps::constantOfShape);
        table.add("Shape", CreationOps::shape).withTypeOnlyInputs(0);
        table.add("Size", call -> call.builder().size(call.input(0).type().count()))
                .withTypeOnlyInputs(0);
        table.add("Range", CreationOps::range);
        table.add("EyeLike", CreationOps::eyeLike).withTypeOnlyInputs(0);
        table.add("Trilu", CreationOps::trilu);
        table.add("OneHot", CreationOps::oneHot);
    }

    private static Node constant(Call call) {
        return call.builder().add(call.tensor("value").orElseGet(() -> new Op.Constant(literal(call))));
    }

    private static NdArray literal(Call call) {
        if (call.has("value_int")) {
            return NdArray.scalar(call.integer("value_int"));
        }
        if (call.has("value_float")) {
            return NdArray.scalar((float) call.real("value_float", 0));
        }
        return call.integers("value_ints")
                .map(values ->
                        NdArray.of(values.stream().mapToLong(Long::longValue).toArray(), values.size()))
                .or(() -> call.reals("value_floats")
                        .map(values -> NdArrays.ofDoubles(
                                DType.F32,
                                values.stream().mapToDouble(Float::doubleValue).toArray(),
                                values.size())))
                .orElseThrow(() -> new UnsupportedModelException("unsupported: a constant that is not dense numbers"));
    }

    private static Node constantOfShape(Call call) {
        GraphBuilder b = call.builder();
        NdArray value = call.tensor("value").map(Op.Constant::value).orElse(NdArray.scalar(0f));
        call.require(value.size() == 1, "attribute 'value' must hold one value");
        return b.broadcast(b.constant(value.reshape()), call.shape(0));
    }

    private static Node shape(Call call) {
        List<Size> shape = call.input(0).shape();
        int start = clipped(call.integer("start", 0), shape.size());
        int end = clipped(call.integer("end", shape.size()), shape.size());
        return call.statics().vector(shape.subList(start, Math.max(start, end)));
    }

    private static int clipped(long axis, int rank) {
        return (int) Math.max(0, Math.min(axis < 0 ? axis + rank : axis, rank));
    }

    private static Node range(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node start = call.statics().simplify(call.scalarInput(0));
        Node step = call.scalarInput(2);
        Optional<Double> fixedStep = call.statics().constant(step).map(value -> value.getDouble(0));
        call.dataSizes().require(math.apply(Fn.NE, step, 0), "Range: the step is 0");
        Node positions = b.cast(b.iota(rangeLength(call, start, step)), start.dtype());
        Node offsets = fixedStep.equals(Optional.of(1.0)) ? positions : math.mul(positions, step);
        return call.dataSizes().known(start).equals(Optional.of(Size.ZERO)) ? offsets : math.add(offsets, start);
    }

    private static Size rangeLength(Call call, Node start, Node step) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        DataSizes sizes = call.dataSizes();
        Node limit = call.scalarInput(1);
        Optional<Size> shortfall =
                sizes.known(start).flatMap(from -> sizes.known(limit).map(from::minus));
        Optional<Long> stride = sizes.known(step).filter(Size::isConstant).map(Size::constant);
        if (shortfall.isPresent() && stride.isPresent()) {
            Size span = shortfall.get().times(-Long.signum(stride.get()));
            return span.ceilDiv(Math.absExact(stride.get())).max(Size.ZERO);
        }
        Node count;
        if (start.dtype().isFloat()) {
            Node span = b.cast(math.sub(Types.widen(b, limit), Types.widen(b, start)), DType.F64);
            count = b.cast(math.apply(Fn.CEIL, math.div(span, b.cast(step, DType.F64))), DType.I64);
        } else {
            Node gap = math.sub(b.cast(start, DType.I64), b.cast(limit, DType.I64));
            count = math.apply(Fn.NEG, math.apply(Fn.FLOOR_DIV, gap, b.cast(step, DType.I64)));
        }
        return sizes.count(math.apply(Fn.MAX, count, 0));
    }

    private static Node eyeLike(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        call.require(x.rank() == 2, "the input must be a matrix");
        Node onDiagonal = call.math().apply(Fn.EQ, Creation.diagonals(b, x), Size.of(call.integer("k", 0)));
        return b.cast(onDiagonal, call.type("dtype", x.dtype()));
    }

    private static Node trilu(Call call) {
        GraphBuilder b = call.builder();
        Node diagonal = call.hasInput(1) ? call.scalarInput(1) : b.size(Size.ZERO);
        return Creation.triangle(b, call.input(0, 2), call.flag("upper", true), diagonal);
    }

    /** Unlike elsewhere, an index out of range is allowed here, and selects nothing. */
    private static Node oneHot(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node indices = b.cast(call.input(0), DType.I64);
        Size depth = call.dataSizes().count(b.cast(call.scalarInput(1), DType.I64));
        if (call.opset() >= 11) {
            indices = Indexing.fromStart(b, indices, depth);
        }
        int rank = indices.rank() + 1;
        int axis = call.resolveAxis(call.integer("axis", -1), rank);
        Node hit = math.apply(Fn.EQ, Reshaping.unsqueeze(b, indices, axis), math.along(b.iota(depth), axis, rank));
        Node values = b.reshape(call.input(2), Size.listOf(2));
        return math.where(hit, Slicing.select(b, values, 0, 1), Slicing.select(b, values, 0, 0));
    }
}
