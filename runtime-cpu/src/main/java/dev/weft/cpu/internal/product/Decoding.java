package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;

/**
 * The way from a narrow weight's codes to its values: {@code (code - zero) * scale}, with a zero and a scale for each column.
 *
 * @param centred whether there is a zero to subtract
 * @param scaled whether there is a scale to multiply by
 */
public record Decoding(WeightCode code, boolean centred, boolean scaled) {
    boolean adjusts() {
        return centred || scaled;
    }

    boolean suits(Target target) {
        return target.fuses(DType.F32) && target.hasVectors() && code != WeightCode.ANY_F16;
    }

    /** Returns a widener of panels of this width, in plain loops. */
    PanelWidener plainWidener(int width) {
        return (codes, from, zeros, scales, column, panel, at, depth) -> {
            code.decode(codes, from, panel, at, depth * width);
            if (adjusts()) {
                adjust(zeros, scales, column, panel, at, depth, width);
            }
        };
    }

    private static void adjust(float[] zeros, float[] scales, int column, float[] panel, int at, int depth, int width) {
        for (int j = 0; j < width; j++) {
            float zero = zeros[column + j];
            float scale = scales[column + j];
            for (int i = at + j; i < at + depth * width; i += width) {
                panel[i] = (panel[i] - zero) * scale;
            }
        }
    }
}
