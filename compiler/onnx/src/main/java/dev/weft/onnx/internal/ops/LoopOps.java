package dev.weft.onnx.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * {@code Loop}. Its operands and its body's parameters start with a count and a condition. The body gives the next
 * condition, the carried values, and then a row of each further output.
 */
final class LoopOps {
    private static final int FIRST_CARRIED = 2;

    /** So few rounds are written out, as they then fuse with what is around them. */
    private static final int UNROLLED_ROUNDS = 4;

    private final Call call;
    private final GraphBuilder b;
    private final OnnxGraph body;
    private final Node firstCondition;
    private final Optional<Size> limit;
    private final List<ModelValue> initial;

    private LoopOps(Call call) {
        this.call = call;
        this.b = call.builder();
        this.body = call.graph("body");
        this.firstCondition = call.optionalInput(1).map(call::condition).orElse(truth());
        this.limit = call.optionalInput(0).flatMap(count -> limit(call.scalarInput(0)));
        this.initial = IntStream.range(FIRST_CARRIED, call.inputCount())
                .mapToObj(call::value)
                .toList();
        call.require(
                body.parameters().size() == FIRST_CARRIED + initial.size()
                        && body.outputs().size() > initial.size(),
                "the body does not take and give the values that the loop carries");
    }

    static void register(OperatorTable table) {
        table.addValues("Loop", call -> new LoopOps(call).lower());
    }

    /** Exporters write the largest integer for a loop that only its condition ends. */
    private Optional<Size> limit(Node count) {
        boolean endless = call.statics()
                .constant(count)
                .filter(value -> value.getLong(0) >= Integer.MAX_VALUE)
                .isPresent();
        return endless
                ? Optional.empty()
                : Optional.of(call.dataSizes().count(call.math().apply(Fn.MAX, count, 0)));
    }

    private List<ModelValue> lower() {
        if (limit.filter(rounds -> rounds.isAtMost(Size.of(UNROLLED_ROUNDS)) && rounds.isConstant())
                .isPresent()) {
            Optional<List<ModelValue>> outputs = unrolled();
            if (outputs.isPresent()) {
                return outputs.get();
            }
        }
        try {
            return RecordedLoop.lower(call, body, limit, firstCondition, initial);
        } catch (InvalidInputException e) {
            // A rank or an axis may depend on the round.
            if (!NotStaticException.explains(e)) {
                throw e;
            }
            return unrolled().orElseThrow(() -> e);
        }
    }

    /** Writes out each round, if it is known at compile time how many there are. */
    private Optional<List<ModelValue>> unrolled() {
        if (limit.filter(rounds -> !call.statics().assumptions().knows(rounds)).isPresent()) {
            return Optional.empty();
        }
        long most = limit.map(rounds -> call.statics().fix(rounds, "the number of rounds"))
                .orElse(Long.MAX_VALUE);
        List<List<ModelValue>> rounds = new ArrayList<>();
        List<ModelValue> carried = initial;
        Node condition = firstCondition;
        while (rounds.size() < most) {
            Optional<Boolean> goesOn = call.outcome(condition);
            if (goesOn.isEmpty()) {
                return Optional.empty();
            }
            if (!goesOn.get()) {
                break;
            }
            ModelLimits.require(rounds.size() + 1, ModelLimits.ITERATIONS, "rounds of a loop that must be written out");
            List<ModelValue> results = round(call, body, b.size(Size.of(rounds.size())), carried);
            condition = call.condition(results.get(0).asTensor());
            carried = results.subList(1, 1 + initial.size());
            rounds.add(results);
        }
        if (rounds.isEmpty() && body.outputs().size() > 1 + initial.size()) {
            return Optional.empty();
        }
        List<ModelValue> outputs = new ArrayList<>(carried);
        for (int i = 1 + initial.size(); i < body.outputs().size(); i++) {
            int output = i;
            outputs.add(new ModelValue.Tensor(Reshaping.stack(
                    b, Lists.map(rounds, results -> results.get(output).asTensor()), 0)));
        }
        return Optional.of(outputs);
    }

    /** Lowers the body once. A round begins only while the condition holds, so that is what the body sees. */
    static List<ModelValue> round(Call call, OnnxGraph body, Node number, List<ModelValue> carried) {
        Node holds = call.builder().constant(NdArray.scalar(true));
        return call.lower(
                body, Axes.append(List.of(new ModelValue.Tensor(number), new ModelValue.Tensor(holds)), carried));
    }

    private Node truth() {
        return b.constant(NdArray.scalar(true));
    }
}
