package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** {@code Scan}. Its operands are the states and then the scanned inputs, and so are its results. */
final class ScanOps {
    private final Call call;
    private final GraphBuilder b;
    private final Packing packing;
    private final OnnxGraph body;
    private final int states;

    private ScanOps(Call call) {
        this.call = call;
        this.b = call.builder();
        this.packing = new Packing(call);
        this.body = call.graph("body");
        this.states = body.parameters().size() - (int) call.positive("num_scan_inputs");
        call.require(
                states >= 0
                        && body.outputs().size() >= states
                        && call.inputCount() == body.parameters().size() + (isBatched(call) ? 1 : 0),
                "the body does not take and give the values that the scan has");
    }

    static void register(OperatorTable table) {
        table.addMultiple(
                "Scan",
                call -> isBatched(call) ? new ScanOps(call).eachInBatch() : new ScanOps(call).scan(call.inputs()));
    }

    /** In opset 8 every operand has a batch axis, and the lengths of the sequences come first. */
    private static boolean isBatched(Call call) {
        return call.opset() < 9;
    }

    private List<Node> scan(List<Node> operands) {
        List<Node> scanned = new ArrayList<>();
        for (Node input : operands.subList(states, operands.size())) {
            int axis = call.resolveAxis(setting("scan_input_axes", scanned.size()), input.rank());
            boolean backwards = setting(isBatched(call) ? "directions" : "scan_input_directions", scanned.size()) != 0;
            scanned.add(packing.toFirstAxis(backwards ? b.flip(input, axis) : input, axis));
        }
        List<Node> results = loop(
                operands.subList(0, states),
                scanned,
                arguments -> Lists.map(
                        call.lower(body, Lists.map(arguments, ModelValue.Tensor::new)), ModelValue::asTensor));
        List<Node> outputs = new ArrayList<>(results.subList(0, states));
        for (int i = 0; i < results.size() - states; i++) {
            Node rows = results.get(states + i);
            int axis = call.resolveAxis(setting("scan_output_axes", i), rows.rank());
            outputs.add(
                    packing.moveFirstAxis(setting("scan_output_directions", i) != 0 ? b.flip(rows, 0) : rows, axis));
        }
        return outputs;
    }

    private List<Node> eachInBatch() {
        List<Node> operands =
                IntStream.range(1, call.inputCount()).mapToObj(call::input).toList();
        Size steps = call.input(1 + states, 2).dim(1);
        if (!call.hasInput(0)) {
            return loop(List.of(), operands, this::scan);
        }
        return loop(List.of(), Axes.append(operands, List.of(call.input(0))), rows -> {
            Size length = call.dataSizes().count(rows.get(operands.size()));
            List<Node> cut = Lists.map(
                    rows.subList(states, operands.size()), x -> Slicing.range(b, "Scan", x, 0, Size.ZERO, length));
            List<Node> results = scan(Axes.append(rows.subList(0, states), cut));
            return Axes.append(
                    results.subList(0, states),
                    Lists.map(
                            results.subList(states, results.size()),
                            x -> b.pad(
                                    x,
                                    0,
                                    Size.ZERO,
                                    steps.minus(length),
                                    call.math().number(x, 0))));
        });
    }

    /** Runs a step from the carried values and a row of each input to the next carried values and a row of each output. */
    private List<Node> loop(List<Node> initial, List<Node> inputs, UnaryOperator<List<Node>> step) {
        List<Node> operands = Axes.append(initial, inputs);
        List<DType> resultTypes = new ArrayList<>();
        Loop.Results results = new Loop(b, widened(initial))
                .atMost(inputs.get(0).dim(0))
                .slicing(widened(inputs))
                .record(round -> {
                    List<Node> next = step.apply(
                            narrowed(Axes.append(round.carried(), round.slices()), Lists.map(operands, Node::dtype)));
                    resultTypes.clear();
                    resultTypes.addAll(Lists.map(next, Node::dtype));
                    List<Node> wide = widened(next);
                    return new Loop.Next(
                            null, wide.subList(0, initial.size()), wide.subList(initial.size(), wide.size()));
                });
        return narrowed(Axes.append(results.carried(), results.stacked()), resultTypes);
    }

    /** As in a {@link Passage}, 16-bit floats go in and out of a body as f32. */
    private List<Node> widened(List<Node> tensors) {
        return Lists.map(tensors, tensor -> Types.widen(b, tensor));
    }

    private List<Node> narrowed(List<Node> tensors, List<DType> types) {
        return IntStream.range(0, tensors.size())
                .mapToObj(i -> b.cast(tensors.get(i), types.get(i)))
                .toList();
    }

    private long setting(String name, int position) {
        return call.integers(name).map(values -> values.get(position)).orElse(0L);
    }
}
