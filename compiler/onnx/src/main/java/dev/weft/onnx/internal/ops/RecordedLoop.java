package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A {@code Loop} as one node of the graph, whose body is compiled once. */
final class RecordedLoop {
    private final Call call;
    private final GraphBuilder b;
    private final Optional<Size> limit;
    private final Node firstCondition;
    private final List<ModelValue> initial;

    /** The positions, among the carried values, of the {@link AppendedLists} that are stacked and not carried. */
    private final List<Integer> gathered;

    private final OnnxGraph body;

    private final List<ModelValue> carried;

    /** The types of the stacked rows, as the model has them. */
    private List<DType> rowTypes = List.of();

    private boolean mayStopEarly;

    private RecordedLoop(
            Call call,
            OnnxGraph body,
            Optional<Size> limit,
            Node firstCondition,
            List<ModelValue> initial,
            List<Integer> gathered) {
        this.call = call;
        this.b = call.builder();
        this.limit = limit;
        this.firstCondition = firstCondition;
        this.initial = initial;
        this.gathered = gathered;
        this.body = AppendedLists.stacking(body, gathered);
        this.carried = Axes.without(initial, gathered);
    }

    /** Returns the loop's outputs. */
    static List<ModelValue> lower(
            Call call, OnnxGraph body, Optional<Size> limit, Node firstCondition, List<ModelValue> initial) {
        List<Integer> gathered = AppendedLists.in(body);
        if (!gathered.isEmpty()) {
            gathered = new RecordedLoop(call, body, limit, firstCondition, initial, gathered).evenlyGathered();
        }
        return new RecordedLoop(call, body, limit, firstCondition, initial, gathered).outputs();
    }

    private List<ModelValue> outputs() {
        List<Passage> passages = passages();
        mayStopEarly = limit.isEmpty() || !holdsAlways(firstCondition);
        boolean conditional = mayStopEarly;
        Loop.Results results = record(passages, conditional);
        if (mayStopEarly && !conditional) {
            results = record(passages, true);
        }
        List<ModelValue> outputs = new ArrayList<>(Passage.receive(call, passages, results.carried()));
        int first = rowTypes.size() - gathered.size();
        Packing packing = new Packing(call);
        for (int i = 0; i < rowTypes.size(); i++) {
            Node rows = b.cast(results.stacked().get(i), rowTypes.get(i));
            if (i < first) {
                outputs.add(new ModelValue.Tensor(rows));
            } else {
                int position = gathered.get(i - first);
                outputs.add(position, packing.extended(initial.get(position), packing.ofRows(rows)));
            }
        }
        return outputs;
    }

    /** Without a condition, the count of rounds is known beforehand, and no round waits for the host. */
    private Loop.Results record(List<Passage> passages, boolean conditional) {
        Loop loop = new Loop(b, Passage.send(call, passages, carried));
        limit.ifPresent(loop::atMost);
        return (conditional ? loop.whileTrue(firstCondition) : loop).record(round -> {
            List<ModelValue> results =
                    LoopOps.round(call, body, round.number(), Passage.receive(call, passages, round.carried()));
            Node condition = call.condition(results.get(0).asTensor());
            mayStopEarly |= !holdsAlways(condition);
            List<ModelValue> next = results.subList(1, 1 + carried.size());
            if (!Passage.fit(call, passages, next)) {
                throw changesRank();
            }
            List<Node> rows = Lists.map(results.subList(1 + carried.size(), results.size()), ModelValue::asTensor);
            rowTypes = Lists.map(rows, Node::dtype);
            return new Loop.Next(
                    conditional ? condition : null,
                    Passage.send(call, passages, next),
                    Lists.map(rows, row -> Types.widen(b, row)));
        });
    }

    /** An empty sequence shows what it holds only once a round has added to it. */
    private List<Passage> passagesAfterOneRound() {
        List<Passage> passages = new ArrayList<>();
        b.draft(List.of(new TensorType(DType.I64, List.of())), number -> {
            List<ModelValue> next =
                    LoopOps.round(call, body, number.get(0), carried).subList(1, 1 + carried.size());
            for (int i = 0; i < next.size(); i++) {
                ModelValue later = next.get(i);
                passages.add(Passage.of(call, carried.get(i))
                        .or(() -> Passage.of(call, later))
                        .orElseThrow(this::changesRank));
            }
            return List.of();
        });
        return passages;
    }

    /** Returns those of the gathered sequences whose elements have one shape for sure, as rows of a stack must. */
    private List<Integer> evenlyGathered() {
        List<Node> stacked = record(passages(), true).stacked();
        List<Node> lists = stacked.subList(stacked.size() - gathered.size(), stacked.size());
        return Lists.filter(
                gathered,
                position -> !Lists.any(
                        lists.get(gathered.indexOf(position)).type().row().shape(), b::isSizeFromData));
    }

    private List<Passage> passages() {
        return Passage.ofAll(call, carried).orElseGet(this::passagesAfterOneRound);
    }

    private boolean holdsAlways(Node condition) {
        return call.dataSizes().known(condition).filter(truth -> truth.is(1)).isPresent();
    }

    private NotStaticException changesRank() {
        return NotStaticException.of(
                "a carried value changes its rank, so the number of rounds",
                call.optionalInput(0).orElse(firstCondition));
    }
}
