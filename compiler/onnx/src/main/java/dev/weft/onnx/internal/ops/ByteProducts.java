package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;

/**
 * {@code MatMulInteger} and {@code ConvInteger} in f32, which multiplies several times as fast as i32. It is exact while no sum can
 * pass 2^24, so a deep product is cut into pieces, which are added as integers.
 */
final class ByteProducts {
    /** The most that a byte differs from its zero point. */
    private static final int WIDEST_BYTE = 255;

    /** What the magnitudes of the weights in one sum may add up to. */
    private static final int BUDGET = (1 << 24) / WIDEST_BYTE;

    private static final int MOST_PIECES = 8;

    /**
     * An operand, whose zero point is two inputs later.
     *
     * @param summedAxis along which it is cut
     * @param zeroAxis along which a vector of zero points lies
     */
    private record Factor(int position, int summedAxis, int zeroAxis) {
        Node centred(Call call) {
            Node codes = call.input(position);
            Optional<Node> zero = call.optionalInput(position + 2);
            return Quantised.centred(call, codes, zero.map(given -> Quantised.along(call, given, codes, zeroAxis)));
        }

        Node piece(Call call, long start, long length) {
            Node whole = centred(call);
            return call.builder().slice(whole, summedAxis, Size.of(start), 1, Size.of(length));
        }

        Size depth(Call call) {
            return call.input(position).dim(summedAxis);
        }
    }

    private final Call call;
    private final Factor data;
    private final Factor weights;

    /** The terms that a sum has for each position along the summed axis. */
    private final Size taps;

    private final BinaryOperator<Node> product;

    private ByteProducts(Call call, Factor data, Factor weights, Size taps, BinaryOperator<Node> product) {
        this.call = call;
        this.data = data;
        this.weights = weights;
        this.taps = taps;
        this.product = product;
    }

    static Node matmul(Call call) {
        Factor left = new Factor(0, call.input(0, 1).rank() - 1, -2);
        Factor right = new Factor(1, Math.max(0, call.input(1, 1).rank() - 2), -1);
        return new ByteProducts(call, left, right, Size.ONE, (x, y) -> MatrixProducts.matmul(call.builder(), x, y))
                .sums();
    }

    static Node convolve(Call call) {
        Node filters = call.input(1, 3);
        call.require(call.input(0).rank() == filters.rank(), "the input and the weights differ in rank");
        Size taps = Size.product(filters.shape().subList(Convolutions.FIRST_SPATIAL, filters.rank()));
        return new ByteProducts(
                        call,
                        new Factor(0, 1, 1),
                        new Factor(1, 1, 0),
                        taps,
                        (x, y) -> ConvolutionOps.convolve(call, x, y, true))
                .sums();
    }

    private Node sums() {
        GraphBuilder b = call.builder();
        for (int i = 0; i < call.inputCount(); i++) {
            call.require(
                    !call.hasInput(i) || call.input(i).dtype().bits() == Byte.SIZE, "input " + i + " must hold bytes");
        }
        long length = exactLength();
        if (length == 0) {
            return product.apply(b.cast(data.centred(call), DType.I32), b.cast(weights.centred(call), DType.I32));
        }
        long depth = weights.depth(call).constant();
        if (length >= depth) {
            return call.wholeFloats().toInteger(product.apply(data.centred(call), weights.centred(call)), DType.I32);
        }
        List<Node> pieces = new ArrayList<>();
        for (long k = 0; k < depth; k += length) {
            long count = Math.min(length, depth - k);
            pieces.add(b.cast(product.apply(data.piece(call, k, count), weights.piece(call, k, count)), DType.I32));
        }
        return pieces.stream().reduce(call.math()::add).orElseThrow();
    }

    /** Returns the length of the fewest equal pieces that are exact, or 0 if the product is to multiply integers. */
    private long exactLength() {
        if (!weights.depth(call).isConstant() || !taps.isConstant()) {
            return 0;
        }
        long depth = weights.depth(call).constant();
        for (int pieces = 1; pieces <= (data.depth(call).is(depth) ? MOST_PIECES : 1); pieces++) {
            long length = (depth + pieces - 1) / pieces;
            long terms = Math.multiplyExact(length, taps.constant());
            if (terms <= BUDGET / WIDEST_BYTE || weightsKeepBudget(terms)) {
                return length;
            }
        }
        return 0;
    }

    /** Real weights are far smaller than bytes can be, which allows pieces of thousands of terms. */
    private boolean weightsKeepBudget(long terms) {
        Node codes = call.input(1);
        boolean filters = weights.zeroAxis == 0;
        if (!(codes.op() instanceof Op.Constant constant) || !(filters || codes.rank() == 2)) {
            return false;
        }
        int columns = (int) codes.dim(weights.zeroAxis).constant();
        int[] zeros = zeroPoints(columns).orElse(null);
        if (zeros == null) {
            return false;
        }
        boolean unsigned = codes.dtype().isUnsigned();
        int middle = unsigned ? -Byte.MIN_VALUE : 0;
        int farthest =
                Arrays.stream(zeros).map(zero -> Math.abs(zero - middle)).max().orElse(0) - Byte.MIN_VALUE;
        if (terms <= BUDGET / farthest || columns == 0) {
            return true;
        }
        byte[] bytes = (byte[]) constant.data().read();
        int depth = bytes.length / columns;
        int[] totals = new int[columns];
        for (int k = 0; k < depth; k++) {
            if (k % terms == 0) {
                Arrays.fill(totals, 0);
            }
            if (addMagnitudes(
                            bytes, filters ? k : k * columns, filters ? depth : 1, unsigned ? 0xff : -1, zeros, totals)
                    > BUDGET) {
                return false;
            }
        }
        return true;
    }

    /** Adds one weight of each sum to the totals, and returns the largest. */
    private static int addMagnitudes(byte[] codes, int from, int pitch, int mask, int[] zeros, int[] totals) {
        int largest = 0;
        for (int n = 0; n < totals.length; n++) {
            totals[n] += Math.abs((codes[from + n * pitch] & mask) - zeros[n]);
            largest = Math.max(largest, totals[n]);
        }
        return largest;
    }

    private Optional<int[]> zeroPoints(int columns) {
        int[] zeros = new int[columns];
        if (!call.hasInput(3)) {
            return Optional.of(zeros);
        }
        if (!(call.input(3).op() instanceof Op.Constant constant)) {
            return Optional.empty();
        }
        int[] given = constant.value().toIntArray();
        if (given.length != 1 && (given.length != columns || call.input(3).rank() != 1)) {
            return Optional.empty();
        }
        Arrays.setAll(zeros, n -> given[n % given.length]);
        return Optional.of(zeros);
    }
}
