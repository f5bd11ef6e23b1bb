package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.Arrays;

/** Operators that look each element up in a list of keys. Strings have become integers before they get here. */
final class EncoderOps {
    /** Keys that are at most this far apart, on average, get a table with a place for every integer among them. */
    private static final int DENSE = 8;

    private EncoderOps() {}

    static void register(OperatorTable table) {
        table.add("LabelEncoder", EncoderOps::labels);
        table.add("OneHotEncoder", EncoderOps::oneHot);
    }

    private static Node labels(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        NdArray keys = list(call, "keys");
        NdArray values = list(call, "values");
        call.require(keys.size() == values.size(), keys.size() + " keys do not fit " + values.size() + " values");
        call.require(keys.dtype().isFloat() == x.dtype().isFloat(), "the keys are " + keys.dtype());
        Types.requireReal(call.operator(), b.constant(values));
        Node position = x.dtype().isFloat()
                ? position(call, bits(call, x), bits(keys))
                : position(call, b.cast(x, DType.I64), keys.toLongArray());
        NdArray fallback = call.tensor("default_tensor")
                .map(Op.Constant::value)
                .orElseGet(() -> values.dtype().isFloat()
                        ? NdArray.scalar(call.real("default_float", -0f))
                        : NdArray.scalar(call.integer("default_int64", -1)));
        call.require(fallback.size() == 1, "attribute 'default_tensor' must hold one value");
        return Estimators.lookUp(call, followedBy(values, fallback), position);
    }

    private static NdArray followedBy(NdArray values, NdArray last) {
        int count = (int) values.size();
        NdArray all = NdArray.zeros(values.dtype(), count + 1L);
        NdArray converted = values.dtype().isFloat()
                ? NdArray.scalar(values.dtype(), last.getDouble(0))
                : NdArray.scalar(values.dtype(), last.getLong(0));
        System.arraycopy(values.data(), 0, all.data(), 0, count);
        System.arraycopy(converted.data(), 0, all.data(), count, 1);
        return all;
    }

    private static NdArray list(Call call, String name) {
        float[] floats = call.floats(name + "_floats");
        long[] integers = call.longs(name + "_int64s");
        NdArray list = call.tensor(name + "_tensor")
                .map(Op.Constant::value)
                .orElse(floats.length > 0 ? NdArray.of(floats, floats.length) : NdArray.of(integers, integers.length));
        return list.reshape(list.size());
    }

    /** A float stands for its whole part. */
    private static Node oneHot(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = call.input(0);
        Types.requireReal(call.operator(), x);
        long[] categories = call.longs("cats_int64s");
        call.require(categories.length > 0, "there are no categories");
        Size count = Size.of(categories.length);
        Node position = position(call, b.cast(x, DType.I64), categories);
        if (x.dtype().isFloat()) {
            position = math.where(math.apply(Fn.EQ, x, x), position, categories.length);
        }
        if (!call.flag("zeros", true)) {
            b.addCheck(new IndexCheck(
                    position, count, "OneHotEncoder met a value that is none of its categories", /* fromEnd= */ false));
        }
        if (!x.dtype().isFloat() && areSmallAndDistinct(categories)) {
            // The codes of texts are such, and need no search.
            Node narrow = b.cast(math.clamp(b.cast(x, DType.I64), -1, Integer.MAX_VALUE), DType.I32);
            Node listed = b.cast(b.constant(NdArray.of(categories, categories.length)), DType.I32);
            return b.cast(math.apply(Fn.EQ, Reshaping.unsqueeze(b, narrow, x.rank()), listed), DType.F32);
        }
        Node column = Reshaping.unsqueeze(b, b.cast(position, DType.I32), position.rank());
        return b.cast(math.apply(Fn.EQ, column, b.cast(b.iota(count), DType.I32)), DType.F32);
    }

    private static boolean areSmallAndDistinct(long[] keys) {
        return Arrays.stream(keys)
                        .filter(key -> key >= 0 && key < Integer.MAX_VALUE)
                        .distinct()
                        .count()
                == keys.length;
    }

    /** Returns integers that are equal where the floats are, or where both are NaN. */
    private static Node bits(Call call, Node floats) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node nonZero = math.where(math.apply(Fn.NE, floats, 0), b.bitcast(b.cast(floats, DType.F64), DType.I64), 0);
        return math.where(
                Elementwise.isNaN(b, floats), b.constant(NdArray.scalar(Double.doubleToLongBits(Double.NaN))), nonZero);
    }

    private static long[] bits(NdArray floats) {
        return Arrays.stream(floats.toDoubleArray())
                .mapToLong(value -> value == 0 ? 0 : Double.doubleToLongBits(value))
                .toArray();
    }

    /** Returns where each element last occurs among the keys, or their number if nowhere. */
    private static Node position(Call call, Node x, long[] keys) {
        long[] slots = slots(keys);
        long[] positions = new long[slots.length];
        Arrays.fill(positions, keys.length);
        for (int i = 0; i < keys.length; i++) {
            positions[Arrays.binarySearch(slots, keys[i])] = i;
        }
        NodeMath math = call.math();
        Node slot = slot(call, x, slots);
        return math.where(math.apply(Fn.EQ, at(call, slots, slot), x), at(call, positions, slot), keys.length);
    }

    /** Returns the distinct keys in order, with the gaps filled if those are small. */
    private static long[] slots(long[] keys) {
        long[] sorted = keys.length == 0 ? new long[1] : keys.clone();
        Arrays.sort(sorted);
        long lowest = sorted[0];
        long span = sorted[sorted.length - 1] - lowest;
        if (span < 0 || span >= (long) DENSE * sorted.length) {
            return Arrays.stream(sorted).distinct().toArray();
        }
        long[] filled = new long[Math.toIntExact(span + 1)];
        Arrays.setAll(filled, i -> lowest + i);
        return filled;
    }

    /** Returns the only slot that each element can be in: by subtraction if they have no gaps, and else by bisection. It may lie past either end, which then stands for it. */
    private static Node slot(Call call, Node x, long[] slots) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        int last = slots.length - 1;
        if (slots[last] - slots[0] == last) {
            return math.sub(x, b.constant(NdArray.scalar(slots[0])));
        }
        int middle = Integer.highestOneBit(last);
        Node isUpper = math.apply(Fn.LE, b.constant(NdArray.scalar(slots[middle])), x);
        Node slot = math.where(isUpper, math.number(x, middle), 0);
        for (int step = middle / 2; step > 0; step /= 2) {
            Node further = math.add(slot, step);
            slot = math.where(math.apply(Fn.LE, at(call, slots, further), x), further, slot);
        }
        return slot;
    }

    private static Node at(Call call, long[] table, Node indices) {
        return Estimators.lookUp(call, NdArray.of(table, table.length), indices);
    }
}
