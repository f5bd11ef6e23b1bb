package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Sequences within a model, which exporters write for lists of tensors. Those whose length
 * and positions are known leave no trace in the graph, and the others are {@linkplain Packing packed}. */
final class SequenceOps {
    private SequenceOps() {}

    static void register(OperatorTable table) {
        table.addValue("SequenceEmpty", call -> sequence(List.of()));
        table.addValue("SequenceConstruct", call -> sequence(call.inputs()));
        table.addValue("SequenceInsert", SequenceOps::insert);
        table.addValue("SequenceErase", SequenceOps::erase);
        table.addValue("SplitToSequence", SequenceOps::split);
        table.add("SequenceAt", call -> at(call, call.value(0), position(call, 1, -1)));
        table.add("SequenceLength", call -> call.builder().size(length(call, call.value(0))))
                .withTypeOnlyInputs(0);
        table.add("ConcatFromSequence", SequenceOps::concat);
        table.addValue("Optional", SequenceOps::optional);
        table.add("OptionalHasElement", SequenceOps::isPresent).withTypeOnlyInputs(0);
        table.addValue("OptionalGetElement", SequenceOps::unwrap);
    }

    private static ModelValue insert(Call call) {
        Size length = length(call, call.value(0));
        Size place = call.hasInput(2) ? place(call, position(call, 2, 0), length) : length;
        return splice(call, place, 0, List.of(call.input(1)));
    }

    private static ModelValue erase(Call call) {
        return splice(call, place(call, position(call, 1, -1), length(call, call.value(0))), 1, List.of());
    }

    /** Replaces so many elements from a place on by others. */
    private static ModelValue splice(Call call, Size place, int removed, List<Node> added) {
        Size length = length(call, call.value(0));
        Size rest = place.plus(removed);
        call.builder().guards().requireAtMost(rest, length, () -> "there is no position " + place + " among " + length);
        if (Packing.isEmptyList(call.value(0))) {
            return sequence(added);
        }
        if (call.value(0) instanceof ModelValue.Sequence list && place.isConstant()) {
            List<Node> before = Axes.append(list.elements().subList(0, (int) place.constant()), added);
            return sequence(Axes.append(
                    before,
                    list.elements()
                            .subList((int) rest.constant(), list.elements().size())));
        }
        Packing packing = new Packing(call);
        ModelValue.Packed all = packing.of(call.value(0));
        List<ModelValue.Packed> parts = new ArrayList<>(List.of(packing.range(all, Size.ZERO, place)));
        parts.addAll(Lists.map(added, packing::single));
        if (!rest.equals(length)) {
            parts.add(packing.range(all, rest, length));
        }
        return packing.join(parts);
    }

    private static Node at(Call call, ModelValue sequence, Node position) {
        if (sequence instanceof ModelValue.Sequence list
                && call.statics().constant(position).isPresent()) {
            long place = place(call, position, length(call, list)).constant();
            call.require(
                    place < list.elements().size(),
                    "there is no position " + place + " among "
                            + list.elements().size());
            return list.elements().get((int) place);
        }
        Packing packing = new Packing(call);
        return packing.at(packing.of(sequence), position);
    }

    private static Node position(Call call, int operand, long fallback) {
        GraphBuilder b = call.builder();
        return call.hasInput(operand) ? b.cast(call.scalarInput(operand), DType.I64) : b.size(Size.of(fallback));
    }

    /** Returns a position counted from the start. */
    private static Size place(Call call, Node position, Size length) {
        Size place = call.dataSizes().count(Indexing.fromStart(call.builder(), position, length));
        call.builder().guards().requireAtMost(Size.ZERO, place, () -> "a position lies before the start of " + length);
        return place;
    }

    private static Size length(Call call, ModelValue sequence) {
        return sequence instanceof ModelValue.Sequence list
                ? Size.of(list.elements().size())
                : new Packing(call).of(sequence).padded().dim(0);
    }

    private static ModelValue split(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0, 1);
        int axis = call.axis(x, 0);
        Node given = call.hasInput(1) ? b.cast(call.input(1), DType.I64) : b.size(Size.ONE);
        call.require(given.rank() <= 1, "the lengths must be a scalar or a vector");
        Packing packing = new Packing(call);
        if (!areOnes(call, given)) {
            Node lengths = given.rank() > 0 ? given : chunks(call, x.dim(axis));
            return isShort(lengths.dim(0))
                    ? sequence(Slicing.split(b, x, axis, call.dataSizes().counts(lengths)))
                    : packing.split(x, axis, lengths);
        }
        if (given.rank() > 0) {
            x = b.coerce(x, axis, given.dim(0), () -> "SplitToSequence: the lengths must add up to the axis");
        }
        // ONNX heeds keepdims only without lengths. PyTorch writes a scalar 1 with it, and ONNX Runtime heeds it then
        // too.
        boolean keeps = given.rank() > 0 || call.flag("keepdims", true);
        Node rows = packing.toFirstAxis(keeps ? Reshaping.unsqueeze(b, x, axis + 1) : x, axis);
        return isShort(rows.dim(0))
                ? sequence(LongStream.range(0, rows.dim(0).constant())
                        .mapToObj(i -> Slicing.select(b, rows, 0, i))
                        .toList())
                : packing.ofRows(rows);
    }

    private static boolean areOnes(Call call, Node lengths) {
        Node source = lengths;
        while (source.kind() == Kind.EXPAND) {
            source = source.operand(0);
        }
        return call.statics()
                .sizes(source)
                .filter(sizes -> Lists.all(sizes, Size.ONE::equals))
                .isPresent();
    }

    /** Returns lengths that are all the given one, but for a shorter last. */
    private static Node chunks(Call call, Size total) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node chunk = b.cast(call.input(1), DType.I64);
        call.dataSizes().require(math.above(chunk, 0), "SplitToSequence: the pieces' length must be positive");
        Node count = math.apply(Fn.FLOOR_DIV, math.apply(Fn.ADD, chunk, total.minus(1)), chunk);
        Node starts = math.mul(b.iota(call.dataSizes().count(count)), chunk);
        return math.apply(Fn.MIN, math.sub(b.size(total), starts), chunk);
    }

    private static boolean isShort(Size length) {
        return length.isConstant() && length.constant() <= ModelLimits.ITERATIONS;
    }

    private static Node concat(Call call) {
        boolean stacks = call.flag("new_axis", false);
        if (call.value(0) instanceof ModelValue.Sequence list
                && !list.elements().isEmpty()) {
            List<Node> pieces = list.elements();
            int axis = call.resolveAxis(call.integer("axis"), pieces.get(0).rank() + (stacks ? 1 : 0));
            return stacks
                    ? Reshaping.stack(call.builder(), pieces, axis)
                    : Reshaping.concat(call.builder(), pieces, axis);
        }
        Packing packing = new Packing(call);
        ModelValue.Packed all = packing.of(call.value(0));
        int axis = call.resolveAxis(call.integer("axis"), all.padded().rank() - (stacks ? 0 : 1));
        return stacks ? packing.stack(all, axis) : packing.concat(all, axis);
    }

    /** A sequence stands for the optional value that holds it, as a tensor may for the operators that read one. */
    private static ModelValue optional(Call call) {
        if (call.hasInput(0) && !(call.value(0) instanceof ModelValue.Tensor)) {
            return call.value(0);
        }
        return new ModelValue.Maybe(sequence(call.optionalInput(0).stream().toList()));
    }

    private static Node isPresent(Call call) {
        Size count = call.hasInput(0) ? Size.ONE : Size.ZERO;
        if (call.hasInput(0) && call.value(0) instanceof ModelValue.Maybe maybe) {
            count = length(call, maybe.contents());
        }
        return call.builder().cast(call.builder().size(count), DType.BOOL);
    }

    private static ModelValue unwrap(Call call) {
        return call.value(0) instanceof ModelValue.Maybe maybe
                ? new ModelValue.Tensor(
                        at(call, maybe.contents(), call.builder().size(Size.ZERO)))
                : call.value(0);
    }

    private static ModelValue sequence(List<Node> elements) {
        ModelLimits.require(elements.size(), ModelLimits.ITERATIONS, "tensors in a sequence");
        return new ModelValue.Sequence(List.copyOf(elements));
    }
}
