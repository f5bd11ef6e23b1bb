package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;
import static dev.weft.cuda.internal.emit.TensorCoreMultiplier.PIECE;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.TensorCoreMultiplier.Operand;
import java.util.function.BinaryOperator;

/**
 * Attends with {@code mma.sync}, on pieces as {@link TensorCoreMultiplier} describes them. A warp takes 16 queries. Two
 * neighbouring results of the instruction have the layout of its left operand, so the weights never leave the registers.
 *
 * <p>Rounding the weights to 16 bits would cost as much accuracy as rounding the result. So each is written as a sum of
 * 16-bit terms, whose products all use one load of the values.
 */
record TensorCoreAttention(DType type, int keys, int depth, int width) implements AttentionMultiplier {
    TensorCoreAttention {
        depth = Counts.roundUp(depth, PIECE);
        width = Counts.roundUp(width, PIECE);
    }

    @Override
    public String unit() {
        return "tensor cores";
    }

    @Override
    public int team() {
        return 4;
    }

    @Override
    public int rows() {
        return 2;
    }

    @Override
    public int scoreRun() {
        return 2;
    }

    @Override
    public int sumRun() {
        return 2;
    }

    @Override
    public int ownElements() {
        return 0;
    }

    @Override
    public void declare(Code code) {
        code.add("const int warp_lane = threadIdx.x % 32, warp_row = threadIdx.x / 32 * 16;");
    }

    @Override
    public void multiplyKeys(Code code) {
        code.openUnrolled("k", depth / PIECE);
        code.add("u32 a[4];");
        Operand.LEFT.load(code, "a", "warp_row", true, (query, k) -> fill("queries[$][$]", query, k));
        openPieces(code, keys, true, (key, k) -> fill("tile[$][$]", key, k));
        multiply(code, "score", "a");
        code.add("}\n}");
    }

    @Override
    public void passWeights(Code code) {}

    @Override
    public void multiplyValues(Code code) {
        // These many terms of 11 or of 8 bits hold an f32 to within a rounding or two.
        int terms = type == DType.F16 ? 2 : 3;
        code.openUnrolled("k", keys / PIECE);
        code.add("u32 a[$][4];", terms);
        code.openUnrolled("term", terms);
        code.openUnrolled("i", 4);
        code.add("a[term][i] = take_pair_$(&score[2 * k + i / 2][i % 2 * 2]);\n}\n}", type);
        openPieces(code, width, false, (column, key) -> fill("tile[$][$]", key, column));
        code.openUnrolled("term", terms);
        multiply(code, "sum", "a[term]");
        code.add("}\n}\n}");
    }

    /** Opens a loop over the pieces of the tile at step {@code k}, with each in {@code b}. */
    private static void openPieces(Code code, int columns, boolean linesAlongDepth, BinaryOperator<String> element) {
        code.openUnrolled("j", columns / PIECE);
        code.add("u32 b[4];");
        Operand.RIGHT.load(code, "b", "j * 16", linesAlongDepth, element);
    }

    private void multiply(Code code, String results, String left) {
        code.add("mma_$($[2 * j], $, b[0], b[1]);", type, results, left);
        code.add("mma_$($[2 * j + 1], $, b[2], b[3]);", type, results, left);
    }
}
