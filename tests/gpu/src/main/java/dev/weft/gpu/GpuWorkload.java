package dev.weft.gpu;

import static dev.weft.array.DType.F32;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.internal.number.HalfFloats;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A graph with one output, and its inputs. Values come from a hash of their position, so that {@code peers.py} makes
 * the same ones with no files to exchange.
 */
final class GpuWorkload {
    static final String OUTPUT = "y";

    private static final long WORD = 0xffff_ffffL;
    private static final long MULTIPLIER = 0x45d9f3bL;
    private static final int LARGEST_STEPS = 7;
    private static final double STEP = 0x1p-8;

    final Graph graph = new Graph();
    final Map<String, NdArray> inputs = new LinkedHashMap<>();
    private int tensorsMade;

    /** Builds the graph whose output the recipe returns. */
    GpuWorkload(Function<GpuWorkload, Tensor> recipe) {
        graph.output(OUTPUT, recipe.apply(this));
    }

    Tensor input(long... shape) {
        return input(F32, shape);
    }

    /** Returns an f32 or bf16 input. */
    Tensor input(DType type, long... shape) {
        String name = "x" + tensorsMade;
        NdArray values = next(1, shape);
        if (type == DType.BF16) {
            float[] floats = values.toFloatArray();
            short[] halves = new short[floats.length];
            for (int i = 0; i < halves.length; i++) {
                halves[i] = HalfFloats.toBf16(floats[i]);
            }
            values = NdArray.of(type, halves, shape);
        }
        inputs.put(name, values);
        return graph.input(name, type, shape);
    }

    Tensor constant(double scale, long... shape) {
        return graph.constant(next(scale, shape));
    }

    /** Returns a Q4_0 weight that holds its values exactly: each block has whole steps from -7 to 7, after one of -8. */
    Tensor quantised(long rows, long depth) {
        NdArray array = next(LARGEST_STEPS, rows, depth);
        float[] values = (float[]) array.data();
        for (int i = 0; i < values.length; i++) {
            double steps = i % BlockFormat.Q4_0.blockLength() == 0 ? -LARGEST_STEPS - 1 : Math.rint(values[i]);
            values[i] = (float) (steps * STEP);
        }
        return graph.constant(QuantisedArray.quantise(BlockFormat.Q4_0, array));
    }

    /** Returns the next tensor's values, which are uniform between {@code -scale} and {@code scale}. */
    private NdArray next(double scale, long... shape) {
        NdArray array = NdArray.zeros(F32, shape);
        float[] values = (float[]) array.data();
        long salt = 0x9e3779b9L * ++tensorsMade;
        for (int i = 0; i < values.length; i++) {
            long hash = (i + salt) & WORD;
            hash = ((hash ^ (hash >> 16)) * MULTIPLIER) & WORD;
            hash = ((hash ^ (hash >> 16)) * MULTIPLIER) & WORD;
            values[i] = (float) (((double) (hash >> 8) / (1 << 23) - 1) * scale);
        }
        return array;
    }
}
