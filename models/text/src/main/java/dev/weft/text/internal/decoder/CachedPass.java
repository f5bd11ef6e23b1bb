package dev.weft.text.internal.decoder;

import dev.weft.AttentionOptions;
import dev.weft.CacheLayout;
import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.shape.Dim;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * One graph serves prompts and single tokens: it takes some tokens with their positions, and gives the logits that
 * follow those among them that are wanted.
 */
final class CachedPass implements DecoderPass {
    static final String IDS = "ids";
    static final String POSITIONS = "positions";
    static final String WANTED = "wanted";
    static final String LOGITS = "logits";
    /** With a number after it, the input that takes {@link Rotary#factors} for that one of the model's rotaries. */
    static final String ROTATION = "rotation";

    private final CacheLayout cache;
    private final Tensor ids;
    private final Tensor positions;
    private final Tensor wanted;
    private final Map<Rotary, Tensor> rotations = new HashMap<>();

    CachedPass(Graph graph, DecoderConfig config, CacheLayout cache) {
        Dim<?> tokens = Dim.dynamic("tokens");
        this.cache = cache;
        this.positions = graph.input(POSITIONS, DType.I64, tokens).untyped();
        for (Rotary rotary : config.rotaries()) {
            String name = ROTATION + rotations.size();
            rotations.put(
                    rotary,
                    graph.input(name, DType.F32, Dim.of(2), tokens, Dim.of(2), Dim.of(rotary.pairs()))
                            .untyped());
        }
        this.ids = graph.input(IDS, DType.I32, tokens).untyped();
        this.wanted = graph.input(WANTED, DType.I32, Dim.dynamic("wanted")).untyped();
    }

    @Override
    public Tensor ids() {
        return ids;
    }

    @Override
    public Tensor positions() {
        return positions;
    }

    @Override
    public Tensor rotation(Rotary rotary) {
        return Objects.requireNonNull(rotations.get(rotary));
    }

    @Override
    public Tensor project(String module, Tensor x, Tensor weight) {
        return x.matmul(weight.transpose());
    }

    @Override
    public Tensor attend(int layer, Tensor queries, Tensor keys, Tensor values, AttentionOptions options) {
        return cache.attend(layer, queries, keys, values, positions, options);
    }

    @Override
    public Tensor wanted(Tensor rows) {
        return rows.gather(0, wanted);
    }
}
