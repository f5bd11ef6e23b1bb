package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Randoms;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.lower.RandomStreams;
import java.util.List;

/** Operators that draw random numbers, from the program's own generator. Each run draws anew. */
final class RandomOps {
    private RandomOps() {}

    static void register(OperatorTable table) {
        table.add("RandomUniform", call -> uniform(call, call.type("dtype", DType.F32), shape(call)));
        table.add("RandomNormal", call -> normal(call, call.type("dtype", DType.F32), shape(call)));
        table.add(
                        "RandomUniformLike",
                        call -> uniform(call, typeLikeInput(call), call.input(0).shape()))
                .withTypeOnlyInputs(0);
        table.add(
                        "RandomNormalLike",
                        call -> normal(call, typeLikeInput(call), call.input(0).shape()))
                .withTypeOnlyInputs(0);
        table.add(
                "Bernoulli",
                call -> call.builder()
                        .cast(happens(call, call.input(0), call.input(0).shape()), typeLikeInput(call)));
        table.add("Multinomial", RandomOps::multinomial);
        table.addMultiple("Dropout", RandomOps::dropout).withStaticInputs(2);
    }

    private static Node uniform(Call call, DType type, List<Size> shape) {
        double low = call.real("low", 0);
        Node unit = Randoms.uniform(call.builder(), stream(call), type, shape);
        return call.math().add(call.math().mul(unit, call.real("high", 1) - low), low);
    }

    private static Node normal(Call call, DType type, List<Size> shape) {
        Node standard = Randoms.normal(call.builder(), stream(call), type, shape);
        return call.math().add(call.math().mul(standard, call.real("scale", 1)), call.real("mean", 0));
    }

    /** Returns booleans that are true with the given probability. */
    private static Node happens(Call call, Node probability, List<Size> shape) {
        Node wide = Types.widen(call.builder(), probability);
        return call.math().apply(Fn.LT, Randoms.uniform(call.builder(), stream(call), wide.dtype(), shape), wide);
    }

    /** The class that is drawn is the first whose running total passes a uniform share of the whole. */
    private static Node multinomial(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node logits = Types.widen(b, call.input(0));
        call.require(logits.rank() == 2, "the input must be [batch, classes]");
        long draws = call.has("sample_size") ? call.positive("sample_size") : 1;
        Node totals = b.add(new Op.Scan(Combiner.SUM, 1), Activations.softmax(b, logits, List.of(1)));
        Node shares =
                Randoms.uniform(b, stream(call), logits.dtype(), List.of(logits.dim(0), Size.of(draws), Size.ONE));
        Node targets = math.mul(shares, math.along(Slicing.select(b, totals, 1, -1), 0, 3));
        Node passed = math.apply(Fn.LE, Reshaping.unsqueeze(b, totals, 1), targets);
        return b.reduce(Combiner.SUM, b.cast(passed, call.type("dtype", DType.I32)), List.of(2));
    }

    private static List<Node> dropout(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = call.input(0);
        if (!call.hasInput(2) || call.constantScalar(2).getLong(0) == 0) {
            Node kept = b.broadcast(b.constant(NdArray.scalar(true)), x.shape());
            return List.of(x, call.opset() < 10 ? b.cast(kept, x.dtype()) : kept);
        }
        Node wide = Types.widen(b, x);
        Node ratio = call.hasInput(1) ? b.cast(call.scalarInput(1), wide.dtype()) : math.number(wide, 0.5);
        Node share = math.sub(math.number(ratio, 1), ratio);
        Node kept = happens(call, share, x.shape());
        return List.of(b.cast(math.where(kept, math.div(wide, share), 0), x.dtype()), kept);
    }

    private static int stream(Call call) {
        if (!call.has("seed")) {
            return call.randomStreams().fresh();
        }
        return RandomStreams.seeded(
                call.operator().equals("Dropout") ? (double) call.integer("seed") : call.real("seed", 0));
    }

    private static List<Size> shape(Call call) {
        List<Long> shape = call.integers("shape").orElseThrow(() -> call.invalid("attribute 'shape' is missing"));
        return Lists.map(shape, Size::of);
    }

    private static DType typeLikeInput(Call call) {
        return call.type("dtype", call.input(0).dtype());
    }
}
