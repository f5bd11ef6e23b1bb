package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.size.Size;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A primitive with its attributes. Axes are never negative. */
public sealed interface Op
        permits Op.Input,
                Op.Constant,
                Op.State,
                Op.SizeValue,
                Op.Iota,
                Op.Random,
                Op.Apply,
                Op.Cast,
                Op.Bitcast,
                Op.StopGradient,
                Op.Barrier,
                Op.Reshape,
                Op.Permute,
                Op.Expand,
                Op.Slice,
                Op.Pad,
                Op.Window,
                Op.Concat,
                Op.Reduce,
                Op.Scan,
                Op.Contract,
                Op.Convolve,
                Op.Attention,
                Op.Gather,
                Op.Scatter,
                Op.Routine,
                Op.Result,
                Control {
    Kind kind();

    /** A value that each run supplies. */
    record Input(String name, TensorType type) implements Op {
        @Override
        public Kind kind() {
            return Kind.INPUT;
        }
    }

    /** A fixed value, which nobody writes to. Small ones compare by contents and large ones by their data's identity. */
    record Constant(TensorType type, ConstantData data) implements Op {
        private static final int COMPARED_BY_CONTENTS = 64;

        public Constant(NdArray value) {
            this(TensorType.of(value), new ConstantData(value.dtype(), value.data()));
        }

        public Constant(QuantisedArray value) {
            this(
                    new TensorType(
                            DType.F32,
                            Arrays.stream(value.shape()).mapToObj(Size::of).toList()),
                    value.data());
        }

        public Constant(PackedBlocks blocks, long... shape) {
            this(new TensorType(DType.F32, Size.listOf(shape)), new ConstantData(blocks));
        }

        /** Returns the elements. A weight that a program has packed is unpacked for each call, which {@link #type} avoids. */
        public NdArray value() {
            return NdArray.of(type.dtype(), data.read(), type.evaluate(name -> 0));
        }

        /** Returns the same data as a tensor of another type that is stored alike. */
        public Constant as(TensorType other) {
            return new Constant(other, data);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Constant that && type.equals(that.type) && key().equals(that.key());
        }

        @Override
        public int hashCode() {
            return key().hashCode();
        }

        private Object key() {
            return data.length() <= COMPARED_BY_CONTENTS * (type.dtype().isComplex() ? 2 : 1) ? data.identity() : data;
        }

        @Override
        public Kind kind() {
            return Kind.CONSTANT;
        }
    }

    /** The value that a state variable has when the run starts. */
    record State(StateVariable variable) implements Op {
        @Override
        public Kind kind() {
            return Kind.STATE;
        }
    }

    /** A size, as an i64 of rank 0. */
    record SizeValue(Size size) implements Op {
        @Override
        public Kind kind() {
            return Kind.SIZE;
        }
    }

    /** The i64 vector 0, 1, 2 and so on. */
    record Iota(Size length) implements Op {
        @Override
        public Kind kind() {
            return Kind.IOTA;
        }
    }

    /**
     * Random u32 words. With T(key, counter) for Threefry-2x32 of 20 rounds, and a 64-bit number as its low word and then
     * its high word, the word at row-major position p is the first word of T(T(T(seed, step), stream), p). Within loops,
     * the numbers of their rounds are its operands, and each in turn is the counter of one more T before p is.
     */
    record Random(int stream, List<Size> shape) implements Op {
        public Random {
            shape = List.copyOf(shape);
        }

        @Override
        public Kind kind() {
            return Kind.RANDOM;
        }
    }

    /** Applies a function to operands of one shape. Broadcasting is spelled out with {@link Expand}. */
    record Apply(Fn fn) implements Op {
        @Override
        public Kind kind() {
            return Kind.MAP;
        }
    }

    /**
     * Converts values, rounding once. Floats become integers by truncating and saturating, with 0 for NaN; integers
     * wrap; whatever differs from zero is true; a complex number becomes a real one by losing its imaginary part.
     *
     * @param mayRoundTo a 16-bit float, to which a device may round the result for a product that reads it directly
     */
    record Cast(DType target, @Nullable DType mayRoundTo) implements Op {
        public Cast(DType target) {
            this(target, null);
        }

        @Override
        public Kind kind() {
            return Kind.CAST;
        }
    }

    /** Reads the bits of an integer or float as another such type of the same width. */
    record Bitcast(DType target) implements Op {
        @Override
        public Kind kind() {
            return Kind.BITCAST;
        }
    }

    /** The operand itself, with no gradient. */
    record StopGradient() implements Op {
        @Override
        public Kind kind() {
            return Kind.STOP_GRADIENT;
        }
    }

    /**
     * The operand itself. No pass sees through it, so equal work on both is done twice. Behind one, {@link Random} words are
     * drawn again rather than kept.
     */
    record Barrier() implements Op {
        @Override
        public Kind kind() {
            return Kind.BARRIER;
        }
    }

    /** The same elements in row-major order under another shape. */
    record Reshape(List<Size> shape) implements Op {
        public Reshape {
            shape = List.copyOf(shape);
        }

        @Override
        public Kind kind() {
            return Kind.RESHAPE;
        }
    }

    /** Axis i of the result is axis {@code axes[i]} of the operand. */
    record Permute(List<Integer> axes) implements Op {
        public Permute {
            axes = List.copyOf(axes);
        }

        @Override
        public Kind kind() {
            return Kind.PERMUTE;
        }
    }

    /** Repeats axes of size 1. The rank stays. */
    record Expand(List<Size> shape) implements Op {
        public Expand {
            shape = List.copyOf(shape);
        }

        @Override
        public Kind kind() {
            return Kind.EXPAND;
        }
    }

    /** Element i along the axis is the operand's element {@code start + i * step}. A flip has step -1. */
    record Slice(int axis, Size start, long step, Size length) implements Op {
        @Override
        public Kind kind() {
            return Kind.SLICE;
        }
    }

    /** Extends an axis at both ends with the second operand, which has rank 0. */
    record Pad(int axis, Size before, Size after) implements Op {
        @Override
        public Kind kind() {
            return Kind.PAD;
        }
    }

    /**
     * Slides a window along an axis, which then counts the windows that fit; a new last axis runs through each.
     * Element j of window i is the operand's element {@code i * stride + j * dilation}.
     */
    record Window(int axis, Size size, long stride, long dilation) implements Op {
        @Override
        public Kind kind() {
            return Kind.WINDOW;
        }
    }

    /** Joins the operands along an axis. */
    record Concat(int axis) implements Op {
        @Override
        public Kind kind() {
            return Kind.CONCAT;
        }
    }

    /** Removes the axes, which ascend. It starts from the combiner's identity; 16-bit floats accumulate in f32. */
    record Reduce(Combiner combiner, List<Integer> axes) implements Op {
        public Reduce {
            axes = List.copyOf(axes);
        }

        @Override
        public Kind kind() {
            return Kind.REDUCE;
        }
    }

    /** An inclusive, forward scan. Its first result is the first element; 16-bit floats accumulate in f32. */
    record Scan(Combiner combiner, int axis) implements Op {
        @Override
        public Kind kind() {
            return Kind.SCAN;
        }
    }

    /**
     * Multiplies [batch..., m, k] by [batch..., k, n]. The operands share a type and are cast to the result's before
     * they are multiplied; 16-bit floats accumulate in f32.
     *
     * @param recomputed asks that the result be computed in each kernel that needs it, not stored. It changes no value.
     */
    record Contract(DType result, boolean recomputed) implements Op {
        public Contract(DType result) {
            this(result, false);
        }

        @Override
        public Kind kind() {
            return Kind.CONTRACT;
        }
    }

    /**
     * Cross-correlates [n, c, spatial...] with weights [out, c / groups, kernel...].
     *
     * @param termByTerm rules out methods that transform the operands, so that sums of small whole numbers are exact
     */
    record Convolve(List<ConvolutionAxis> axes, int groups, boolean termByTerm) implements Op {
        public Convolve(List<ConvolutionAxis> axes, int groups) {
            this(axes, groups, false);
        }

        public Convolve {
            axes = List.copyOf(axes);
        }

        @Override
        public Kind kind() {
            return Kind.CONVOLVE;
        }
    }

    /**
     * {@code softmax(scale * q k' + mask) v} for q [batch..., lq, d], k [batch..., lk, d], v [batch..., lk, dv] and the
     * optional {@link AttentionOperands}: a mask [batch..., lq, lk], and the i64 ends [batch..., lq, 1] of the range of keys
     * that each query sees. If causal, query i sees keys 0 to i at most. A row whose scores are all negative infinity
     * gives zeros or NaN, as the flag says.
     */
    record Attention(double scale, boolean causal, boolean zeroMaskedRows) implements Op {
        @Override
        public Kind kind() {
            return Kind.ATTENTION;
        }
    }

    /**
     * NumPy's {@code take_along_axis} of data and integer indices, whose shapes agree on every other axis. Negative
     * indices count from the end, and one out of range fails the run.
     */
    record Gather(int axis) implements Op {
        @Override
        public Kind kind() {
            return Kind.GATHER;
        }
    }

    /**
     * Takes data, indices as for {@link Gather}, and updates of the indices' shape. The result is the data with each
     * update combined into its place, in order along the axis, rounding each time.
     */
    record Scatter(int axis, Combiner combiner) implements Op {
        @Override
        public Kind kind() {
            return Kind.SCATTER;
        }
    }

    /**
     * Work that is no expression of single elements, and that each backend supplies. It has real operands and
     * {@linkplain Node#results results}, which are stored whole, dense and row-major. It cannot fail.
     *
     * @param options numbers by name, whose meaning the kind gives. A flag is 0 or 1.
     */
    record Routine(RoutineKind routine, Map<String, Size> options) implements Op {
        public Routine {
            options = Collections.unmodifiableMap(new TreeMap<>(options));
        }

        public Size option(String name) {
            Size value = options.get(name);
            if (value == null) {
                throw new InvalidInputException(routine + ": the option '" + name + "' is missing");
            }
            return value;
        }

        public boolean flag(String name) {
            if (!option(name).is(0) && !option(name).is(1)) {
                throw new InvalidInputException(routine + ": the option '" + name + "' must be 0 or 1");
            }
            return option(name).is(1);
        }

        public Routine withSizes(UnaryOperator<Size> replacement) {
            Map<String, Size> replaced = new TreeMap<>(options);
            replaced.replaceAll((name, size) -> replacement.apply(size));
            return new Routine(routine, replaced);
        }

        @Override
        public Kind kind() {
            return Kind.ROUTINE;
        }
    }

    /** One of the results of its operand. */
    record Result(int position) implements Op {
        @Override
        public Kind kind() {
            return Kind.RESULT;
        }
    }
}
