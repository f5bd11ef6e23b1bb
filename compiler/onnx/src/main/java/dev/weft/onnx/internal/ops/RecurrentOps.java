package dev.weft.onnx.internal.ops;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Cells;
import dev.weft.internal.ops.Recurrence;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.nn.GRU;
import dev.weft.nn.LSTM;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** LSTM, GRU and RNN. Each direction is one {@link Recurrence}. */
final class RecurrentOps {
    private static final int WEIGHTS = 1;
    private static final int HIDDEN_WEIGHTS = 2;
    private static final int BIASES = 3;
    private static final int LENGTHS = 4;
    private static final int FIRST_STATE = 5;
    private static final int PEEPHOLES = 7;

    private enum Form {
        LSTM(4, 2, "Sigmoid", "Tanh", "Tanh"),
        GRU(3, 1, "Sigmoid", "Tanh"),
        RNN(1, 1, "Tanh");

        private final int gates;
        private final int stateParts;
        private final String activations;

        Form(int gates, int stateParts, String... activations) {
            this.gates = gates;
            this.stateParts = stateParts;
            this.activations = String.join(" ", activations);
        }
    }

    private final Call call;
    private final GraphBuilder b;
    private final Form form;
    private final boolean batchFirst;
    private final Node x;
    private final Size width;
    private final Size rows;

    /** For each direction, whether it runs backwards. */
    private final List<Boolean> directions;

    private RecurrentOps(Call call, Form form) {
        this.call = call;
        this.b = call.builder();
        this.form = form;
        this.batchFirst = call.flag("layout", false);
        call.require(call.input(0).rank() == 3 && call.input(HIDDEN_WEIGHTS).rank() == 3, "X and R need rank 3");
        Types.requireFloat(call.operator(), call.input(0));
        this.x = stepsFirst(call.input(0));
        this.width = call.has("hidden_size")
                ? Size.of(call.positive("hidden_size"))
                : call.input(HIDDEN_WEIGHTS).dim(2);
        this.rows = width.times(form.gates);
        this.directions = switch (call.text("direction", "forward")) {
            case "forward" -> List.of(false);
            case "reverse" -> List.of(true);
            case "bidirectional" -> List.of(false, true);
            default -> throw call.unknownChoice("direction");
        };
    }

    static void register(OperatorTable table) {
        for (Form form : Form.values()) {
            table.addMultiple(form.name(), call -> new RecurrentOps(call, form).outputs());
        }
    }

    private List<Node> outputs() {
        List<String> usual = List.of(form.activations.split(" ", -1));
        List<Cells.Activation> activations = GateActivations.of(call, usual, directions.size());
        List<Recurrence.Outcome> runs = new ArrayList<>();
        for (int i = 0; i < directions.size(); i++) {
            runs.add(run(i, activations.subList(i * usual.size(), (i + 1) * usual.size())));
        }
        Node all = Reshaping.stack(b, Lists.map(runs, Recurrence.Outcome::outputs), 2);
        List<Node> outputs = new ArrayList<>(List.of(batchFirst ? b.swapAxes(all, 0, 1) : b.swapAxes(all, 1, 2)));
        for (int i = 0; i < form.stateParts; i++) {
            int part = i;
            outputs.add(stepsFirst(Reshaping.stack(
                    b, Lists.map(runs, run -> last(run.state().get(part))), 0)));
        }
        return outputs;
    }

    private Recurrence.Outcome run(int direction, List<Cells.Activation> activations) {
        Node hidden = share(HIDDEN_WEIGHTS, direction, rows, width);
        List<Node> biases =
                Slicing.splitEvenly(b, Types.widen(b, shareOrZeros(BIASES, direction, rows.times(2))), 0, 2);
        Recurrence.Cell cell = switch (form) {
            case LSTM ->
                new Cells.Lstm(
                        hidden,
                        "iofc",
                        peepholes(direction),
                        call.flag("input_forget", false),
                        clipped(activations.get(0)),
                        clipped(activations.get(1)),
                        activations.get(2));
            case GRU ->
                new Cells.Gru(
                        hidden,
                        biases.get(1),
                        false,
                        call.flag("linear_before_reset", false),
                        clipped(activations.get(0)),
                        clipped(activations.get(1)));
            case RNN -> new Cells.Plain(hidden, clipped(activations.get(0)));
        };
        Node bias = form == Form.GRU ? biases.get(0) : call.math().add(biases.get(0), biases.get(1));
        List<Node> initial = IntStream.range(FIRST_STATE, FIRST_STATE + form.stateParts)
                .mapToObj(position -> firstState(position, direction))
                .toList();
        return new Recurrence(
                        call.operator(),
                        share(WEIGHTS, direction, rows, x.dim(2)),
                        bias,
                        cell,
                        directions.get(direction))
                .run(b, x, initial, call.optionalInput(LENGTHS).orElse(null));
    }

    /** ONNX has them in the order input, output, forget. */
    private List<Node> peepholes(int direction) {
        if (!call.hasInput(PEEPHOLES)) {
            return List.of();
        }
        List<Node> parts = Slicing.splitEvenly(b, share(PEEPHOLES, direction, width.times(3)), 0, 3);
        return List.of(parts.get(0), parts.get(2), parts.get(1));
    }

    private Cells.Activation clipped(Cells.Activation activation) {
        double limit = call.real("clip", 0);
        return call.has("clip")
                ? (builder, sum) -> activation.apply(builder, call.math().clamp(sum, -limit, limit))
                : activation;
    }

    private Node firstState(int position, int direction) {
        if (batchFirst && call.hasInput(position)) {
            return Slicing.select(
                    b, call.input(position, List.of(x.dim(1), Size.of(directions.size()), width)), 1, direction);
        }
        return shareOrZeros(position, direction, x.dim(1), width);
    }

    /** As in ONNX Runtime, an empty sequence ends in zeros and not in its first state. */
    private Node last(Node state) {
        return call.optionalInput(LENGTHS)
                .map(lengths -> call.math().where(call.math().along(call.math().above(lengths, 0), 0, 2), state, 0))
                .orElse(state);
    }

    /** Returns one direction's part of an operand. */
    private Node share(int position, int direction, Size... shape) {
        Types.requireSame(call.operator(), x, call.input(position));
        Node whole = call.input(position, Axes.append(Size.listOf(directions.size()), List.of(shape)));
        return Slicing.select(b, whole, 0, direction);
    }

    private Node shareOrZeros(int position, int direction, Size... shape) {
        return call.hasInput(position)
                ? share(position, direction, shape)
                : b.broadcast(call.math().number(x, 0), List.of(shape));
    }

    /** Swaps the first two axes if the batch comes first, which also undoes itself. */
    private Node stepsFirst(Node tensor) {
        return batchFirst ? b.swapAxes(tensor, 0, 1) : tensor;
    }
}
