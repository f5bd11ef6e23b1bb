package dev.weft.internal.host;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.HeapBudget;
import dev.weft.internal.io.JsonValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts known n-grams in each row of integers or codes, and weighs the counts. An n-gram's items may be evenly spaced. */
final class NgramCounter implements HostOperation {
    /** A node of the tree of all known n-grams. */
    private static final class Prefix {
        final Map<Long, Prefix> longer = new HashMap<>();

        /** Where the n-gram that ends here is counted, or -1. */
        int column = -1;
    }

    /** Each item is tried with each spacing, so this keeps the time linear in a row's length. */
    private static final int WIDEST_SKIP = 1024;

    private final Prefix root = new Prefix();
    private final long mostSkipped;
    private final float[] weights;

    /** Whether an n-gram counts once, however often a row has it. */
    private final boolean binary;

    NgramCounter(JsonValue settings) {
        mostSkipped = settings.get("most_skipped").asLong();
        if (mostSkipped > WIDEST_SKIP) {
            throw new InvalidInputException("an n-gram may skip " + WIDEST_SKIP + " items, not " + mostSkipped);
        }
        binary = settings.get("binary").asBoolean();
        List<Double> listed = settings.get("weights").list(JsonValue::asDouble);
        weights = new float[listed.size()];
        for (int column = 0; column < weights.length; column++) {
            weights[column] = listed.get(column).floatValue();
        }
        settings.get("ngrams").list(JsonValue::asLongs).forEach(this::add);
    }

    /** An entry is a column, and then an n-gram's items. */
    private void add(long[] entry) {
        if (entry.length < 2 || entry[0] < 0 || entry[0] >= weights.length) {
            throw new InvalidInputException("an n-gram needs items, and one of the " + weights.length + " columns");
        }
        Prefix prefix = root;
        for (int i = 1; i < entry.length; i++) {
            prefix = prefix.longer.computeIfAbsent(entry[i], item -> new Prefix());
        }
        if (prefix.column >= 0) {
            throw new InvalidInputException("the columns " + prefix.column + " and " + entry[0] + " count one n-gram");
        }
        prefix.column = (int) entry[0];
    }

    @Override
    public List<NdArray> apply(List<NdArray> operands, Lexicon lexicon) {
        NdArray operand = operands.get(0);
        long[] shape = operand.shape();
        if (shape.length == 0) {
            throw new BadRequestException("n-grams are counted along an axis, but the input is " + operand.describe());
        }
        int length = (int) operand.dim(-1);
        shape[shape.length - 1] = weights.length;
        NdArray counts = HeapBudget.allocate(DType.F32, shape, "the array of counts");
        long[] items = operand.toLongArray();
        for (int row = 0; row * length < items.length; row++) {
            long[] sequence = Arrays.copyOfRange(items, row * length, (row + 1) * length);
            countRow(sequence, (float[]) counts.data(), row * weights.length);
        }
        return List.of(counts);
    }

    private void countRow(long[] items, float[] counts, int offset) {
        for (int start = 0; start < items.length; start++) {
            Prefix first = root.longer.get(items[start]);
            count(first, counts, offset);
            for (int step = 1; first != null && step - 1 <= mostSkipped && step < items.length - start; step++) {
                Prefix prefix = first;
                for (int at = start + step; prefix != null && at < items.length; at += step) {
                    prefix = prefix.longer.get(items[at]);
                    count(prefix, counts, offset);
                }
            }
        }
    }

    private void count(@Nullable Prefix found, float[] counts, int offset) {
        if (found != null && found.column >= 0) {
            int at = offset + found.column;
            counts[at] = (binary ? 0 : counts[at]) + weights[found.column];
        }
    }
}
