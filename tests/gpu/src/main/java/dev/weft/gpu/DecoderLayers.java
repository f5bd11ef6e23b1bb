package dev.weft.gpu;

import dev.weft.AttentionOptions;
import dev.weft.CacheLayout;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Map;
import java.util.stream.LongStream;

/** A decoder's layers in Llama's layout but for its rotations, with made-up 4-bit weights and an f16 cache. */
final class DecoderLayers {
    private static final String POSITIONS = "positions";
    private static final int GROUP = 4;

    final CacheLayout layout;

    private final int layers;
    private final int width;
    private final int headWidth;

    DecoderLayers(int layers, int width, int heads) {
        this.layers = layers;
        this.width = width;
        this.headWidth = width / heads;
        this.layout = CacheLayout.of(DType.F16, layers, heads / GROUP, headWidth);
    }

    /** Returns the inputs for a stretch of the text. */
    static Map<String, NdArray> tokens(long from, long to) {
        return Map.of(POSITIONS, NdArray.of(LongStream.range(from, to).toArray(), to - from));
    }

    /** Reads some tokens of a made-up text of this length. */
    Tensor apply(GpuWorkload work, long length) {
        Tensor positions = work.graph.input(POSITIONS, DType.I64, Shape.of(Dim.dynamic("tokens")));
        Tensor x = work.constant(1, length, width).gather(0, positions);
        for (int layer = 0; layer < layers; layer++) {
            Tensor normal = Encoder.normalize(x);
            Tensor queries = heads(work, normal, width);
            Tensor keys = heads(work, normal, width / GROUP);
            Tensor values = heads(work, normal, width / GROUP);
            Tensor attended = layout.attend(layer, queries, keys, values, positions, AttentionOptions.defaults());
            x = x.add(linear(work, attended.transpose(0, 1).reshape(-1, width), width));
            normal = Encoder.normalize(x);
            Tensor gated = linear(work, normal, 4L * width).silu().mul(linear(work, normal, 4L * width));
            x = x.add(linear(work, gated, width));
        }
        return x;
    }

    private Tensor heads(GpuWorkload work, Tensor x, long outputs) {
        return linear(work, x, outputs)
                .reshape(-1, outputs / headWidth, headWidth)
                .transpose(0, 1);
    }

    private static Tensor linear(GpuWorkload work, Tensor x, long outputs) {
        return x.matmul(work.quantised(outputs, x.dim(-1).length()).transpose());
    }
}
