package dev.weft.cuda.internal.emit;

import dev.weft.array.DType;

/**
 * Multiplies f16 or bf16 tiles with {@code mma.sync.m16n8k16}, summing in f32. The block is two by four warps.
 *
 * <p>{@code ldmatrix} fetches a 16 by 16 piece of either operand as four 8 by 8 matrices, in the order (first rows,
 * first k), (last rows, first k), (first rows, last k), (last rows, last k). For the left operand that is the order of
 * the instruction's registers. For the right one, matrices 0 and 2 serve one instruction, and 1 and 3 the next.
 */
record TensorCoreMultiplier(DType type, int tile) implements TileMultiplier {
    static final int OLDEST_ARCHITECTURE = 80;
    private static final int PIECE = 16;

    @Override
    public String unit() {
        return "tensor cores";
    }

    @Override
    public int depth() {
        return 2 * PIECE;
    }

    /** Lines are then an odd multiple of 16 bytes, so the eight rows of a matrix lie in different banks. */
    @Override
    public int padding() {
        return 8;
    }

    @Override
    public boolean readsLinesAlongDepth() {
        return true;
    }

    /** Of a 16 by 8 result, a lane holds columns 2 * (lane % 4) and the next, in row lane / 4 and eight rows below. */
    @Override
    public int run() {
        return 2;
    }

    private int rowPieces() {
        return tile / 2 / PIECE;
    }

    private int columnPieces() {
        return tile / 4 / PIECE;
    }

    @Override
    public String rowOfRun() {
        return Code.fill("warp_row + run / $ * 16 + run % 2 * 8 + warp_lane / 4", 4 * columnPieces());
    }

    @Override
    public String columnOfRun() {
        return Code.fill("warp_column + run / 2 % $ * 8 + warp_lane % 4 * 2", 2 * columnPieces());
    }

    @Override
    public void declare(Code code) {
        code.add("""
                const int warp_lane = threadIdx.x % 32;
                const int warp_row = threadIdx.x / 128 * $;
                const int warp_column = threadIdx.x / 32 % 4 * $;""", tile / 2, tile / 4);
    }

    @Override
    public void multiply(Code code, OperandTile left, OperandTile right) {
        code.openUnrolled("k", depth() / PIECE);
        code.add("u32 a[$][4], b[$][4];", rowPieces(), columnPieces());
        loadPieces(code, "a", rowPieces(), left, "warp_row");
        loadPieces(code, "b", columnPieces(), right, "warp_column");
        code.openUnrolled("i", rowPieces());
        code.openUnrolled("j", 2 * columnPieces());
        code.add("mma_$(&sum[(i * $ + j) * 4], a[i], b[j / 2][j % 2], b[j / 2][j % 2 + 2]);", type, 2 * columnPieces());
        code.add("}\n}\n}");
    }

    private static void loadPieces(Code code, String registers, int count, OperandTile operand, String first) {
        boolean alongDepth = operand.hasLinesAlongDepth();
        String outer = first + " + i * 16 + " + (alongDepth ? "warp_lane % 16" : "warp_lane / 8 % 2 * 8");
        String depth = "k * 16 + warp_lane / 16 * 8" + (alongDepth ? "" : " + warp_lane % 8");
        code.openUnrolled("i", count);
        code.add(
                "load_matrices$($[i], &$);",
                alongDepth ? "" : "_transposed",
                registers,
                operand.element("ready", outer, depth));
        code.close();
    }
}
