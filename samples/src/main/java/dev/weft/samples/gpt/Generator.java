package dev.weft.samples.gpt;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;

import dev.weft.AttentionOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.nn.MultiHeadAttention.Heads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs the model a token at a time. Keys and values stay in state, so a token costs the same however many precede it. */
final class Generator implements AutoCloseable {
    private final Program program;
    private final List<Integer> context = new ArrayList<>();

    /** What the model expects after a token: the logits of its successor, and one successor drawn from them. */
    record Prediction(NdArray logits, int token) {}

    Generator(Gpt model, double temperature, Device device, long seed) {
        Graph g = new Graph();
        Tensor token = g.input("token", I32, 1, 1);
        Tensor place = g.input("place", I64, 1);
        AttentionOptions written =
                AttentionOptions.defaults().mask(g.arange(Gpt.CONTEXT).le(place));
        Gpt.Memory cache = (block, latest) -> new Heads(
                latest.queries(),
                remember("keys." + block, latest.keys(), place),
                remember("values." + block, latest.values(), place));
        Tensor logits = model.logits(token, place, F32, cache, written).flatten();
        // The largest logit after adding Gumbel noise is a draw from the softmax.
        Tensor noise = g.uniform(F32, logits.shape())
                .maximum(Float.MIN_NORMAL)
                .log()
                .neg()
                .log()
                .neg();
        g.output("logits", logits);
        g.output("next", logits.add(noise.mul(temperature)).argmax(0));
        this.program = g.freeze().compile(device, seed);
    }

    /** Appends a token. Positions are learned, so a full context starts over with its later half. */
    Prediction feed(int token) {
        if (context.size() == Gpt.CONTEXT) {
            List<Integer> kept = List.copyOf(context.subList(Gpt.CONTEXT / 2, Gpt.CONTEXT));
            context.clear();
            kept.forEach(this::run);
        }
        return run(token);
    }

    @Override
    public void close() {
        program.close();
    }

    private Prediction run(int token) {
        Map<String, NdArray> results = program.run(Map.of(
                "token", NdArray.of(new int[] {token}, 1, 1), "place", NdArray.of(new long[] {context.size()}, 1)));
        context.add(token);
        return new Prediction(Objects.requireNonNull(results.get("logits")), (int)
                Objects.requireNonNull(results.get("next")).getLong(0));
    }

    /** Writes one token's keys or values into a new cache, in place, and returns the whole cache. */
    private static Tensor remember(String name, Tensor latest, Tensor place) {
        Graph g = latest.graph();
        State<Tensor> cache = State.of(name, NdArray.zeros(F32, 1, Gpt.HEADS, Gpt.CONTEXT, Gpt.WIDTH / Gpt.HEADS));
        Tensor updated = g.read(cache).scatter(2, place.reshape(1, 1, 1, 1), latest);
        g.assign(cache, updated);
        return updated;
    }
}
