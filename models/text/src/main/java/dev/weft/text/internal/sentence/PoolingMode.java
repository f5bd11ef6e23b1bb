package dev.weft.text.internal.sentence;

import dev.weft.text.internal.folder.Config;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** The ways to make one vector of a text's token states, in the order in which older files join them. */
enum PoolingMode {
    FIRST("cls", "pooling_mode_cls_token"),
    MAXIMUM("max", "pooling_mode_max_tokens"),
    MEAN("mean", "pooling_mode_mean_tokens"),
    SUM_OVER_ROOT("mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
    MEAN_BY_POSITION("weightedmean", "pooling_mode_weightedmean_tokens"),
    LAST("lasttoken", "pooling_mode_lasttoken");

    private final String label;
    private final String flag;

    PoolingMode(String label, String flag) {
        this.label = label;
        this.flag = flag;
    }

    /** Reads a pooling module's settings, which list the modes or have a flag for each. */
    static List<PoolingMode> of(Config config) {
        Config listed = config.get("pooling_mode");
        List<PoolingMode> modes = listed.isPresent()
                ? (listed.isList() ? listed.elements() : List.of(listed))
                        .stream().map(PoolingMode::named).toList()
                : Arrays.stream(values())
                        .filter(mode -> config.get(mode.flag).asBoolean(false))
                        .toList();
        return modes.isEmpty() ? List.of(MEAN) : modes;
    }

    private static PoolingMode named(Config name) {
        return Arrays.stream(values())
                .filter(mode -> mode.label.equals(name.asString()))
                .findAny()
                .orElseThrow(() -> name.unsupported("It has "
                        + Arrays.stream(values()).map(mode -> mode.label).toList() + "."));
    }

    /** Pools the rows of a text from one on, of which there is at least one. */
    float[] pool(float[] states, int width, int from) {
        int rows = states.length / width;
        int count = rows - from;
        return switch (this) {
            case FIRST -> Arrays.copyOfRange(states, from * width, (from + 1) * width);
            case LAST -> Arrays.copyOfRange(states, (rows - 1) * width, rows * width);
            case MAXIMUM -> maximum(states, width, from);
            case MEAN -> weightedSum(states, width, from, row -> 1.0 / count);
            case SUM_OVER_ROOT -> weightedSum(states, width, from, row -> 1 / Math.sqrt(count));
            case MEAN_BY_POSITION ->
                weightedSum(states, width, from, row -> (row + 1) / (count * (from + 1 + rows) / 2.0));
        };
    }

    private static float[] maximum(float[] states, int width, int from) {
        float[] largest = FIRST.pool(states, width, from);
        for (int start = from * width; start < states.length; start += width) {
            for (int i = 0; i < width; i++) {
                largest[i] = Math.max(largest[i], states[start + i]);
            }
        }
        return largest;
    }

    private static float[] weightedSum(float[] states, int width, int from, IntToDoubleFunction weightOfRow) {
        float[] sum = new float[width];
        for (int row = from; row < states.length / width; row++) {
            float weight = (float) weightOfRow.applyAsDouble(row);
            for (int i = 0; i < width; i++) {
                sum[i] += weight * states[row * width + i];
            }
        }
        return sum;
    }
}
