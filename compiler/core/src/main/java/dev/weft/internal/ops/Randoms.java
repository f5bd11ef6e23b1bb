package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;

/** Distributions built from random u32 words. Each takes a stream number that no other operation uses. */
public final class Randoms {
    private Randoms() {}

    public static Node u64(GraphBuilder b, int stream, List<Size> shape) {
        Node words = b.cast(b.random(stream, inPairs(shape)), DType.U64);
        Node high = Elementwise.withNumber(b, Fn.SHIFT_LEFT, member(b, words, 1), Integer.SIZE);
        return b.map(Fn.OR, high, member(b, words, 0));
    }

    /** Returns values in [0, 1). They have no more bits than the type holds, so none rounds up to 1. */
    public static Node uniform(GraphBuilder b, int stream, DType type, List<Size> shape) {
        int precision = precision("uniform", type);
        boolean needsTwoWords = precision > Integer.SIZE;
        Node bits = needsTwoWords ? u64(b, stream, shape) : b.random(stream, shape);
        Node top = Elementwise.withNumber(b, Fn.SHIFT_RIGHT, bits, bits.dtype().bits() - precision);
        // The sign bit is clear, and signed conversions are the ones that hardware has.
        Node whole = b.cast(b.bitcast(top, needsTwoWords ? DType.I64 : DType.I32), Types.wide(type));
        return b.cast(Elementwise.withNumber(b, Fn.MUL, whole, Math.scalb(1.0, -precision)), type);
    }

    /** Returns standard normal values, by the Box-Muller transform. */
    public static Node normal(GraphBuilder b, int stream, DType type, List<Size> shape) {
        precision("normal", type);
        Node pairs = uniform(b, stream, Types.wide(type), inPairs(shape));
        Node first = member(b, pairs, 0);
        Node logarithm = b.map(Fn.LOG, b.map(Fn.SUB, b.filledLike(first, 1), first));
        Node radius = b.map(Fn.SQRT, Elementwise.withNumber(b, Fn.MUL, logarithm, -2));
        Node angle = Elementwise.withNumber(b, Fn.MUL, member(b, pairs, 1), 2 * Math.PI);
        return b.cast(b.map(Fn.MUL, radius, b.map(Fn.COS, angle)), type);
    }

    /** Zeroes each element with the probability, and scales the others so that the expected value stays. */
    public static Node dropout(GraphBuilder b, int stream, Node x, double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new InvalidInputException("dropout: the probability " + probability + " is not between 0 and 1");
        }
        Types.requireFloat("dropout", x);
        if (probability == 0) {
            return x;
        }
        Node dropped = Elementwise.withNumber(b, Fn.LT, uniform(b, stream, DType.F32, x.shape()), probability);
        double scale = probability == 1 ? 0 : 1 / (1 - probability);
        Node scaled = Types.widened(b, "dropout", x, wide -> Elementwise.withNumber(b, Fn.MUL, wide, scale));
        return b.map(Fn.WHERE, dropped, b.filledLike(x, 0), scaled);
    }

    private static int precision(String operation, DType type) {
        return switch (type) {
            case BF16 -> 8;
            case F16 -> 11;
            case F32 -> 24;
            case F64 -> 53;
            default ->
                throw new InvalidInputException(
                        operation + ": needs a float type, not " + type + ". Use randomU64 for integers.");
        };
    }

    private static List<Size> inPairs(List<Size> shape) {
        return Axes.append(shape, Size.listOf(2));
    }

    private static Node member(GraphBuilder b, Node pairs, int which) {
        return Slicing.select(b, pairs, pairs.rank() - 1, which);
    }
}
