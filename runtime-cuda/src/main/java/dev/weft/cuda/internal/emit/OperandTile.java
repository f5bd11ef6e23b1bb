package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.TileLoader.Side;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;

/** The pair of tiles in shared memory through which one operand of a contraction passes. */
final class OperandTile {
    private final String name;
    private final DType type;
    private final TileMultiplier multiplier;
    private final TileLoader loader;

    /** The loop {@code outer} is the operand's own, {@code m} or {@code n}. */
    OperandTile(String name, Expr value, Var outer, Var depth, TileMultiplier multiplier) {
        this.name = name;
        this.type = value.dtype();
        this.multiplier = multiplier;
        loader = new TileLoader(name, value, new Side(outer, multiplier.tile()), new Side(depth, multiplier.depth()));
    }

    TileLoader loader() {
        return loader;
    }

    boolean hasLinesAlongDepth() {
        return loader.packsAlongDepth() && multiplier.readsLinesAlongDepth();
    }

    /** Returns C for an element of one of the two tiles. */
    String element(String tile, String outerPosition, String depthPosition) {
        return hasLinesAlongDepth()
                ? fill("$_tiles[$][$][$]", name, tile, outerPosition, depthPosition)
                : fill("$_tiles[$][$][$]", name, tile, depthPosition, outerPosition);
    }

    void declare(Code code) {
        int lines = hasLinesAlongDepth() ? multiplier.tile() : multiplier.depth();
        int length = multiplier.tile() * multiplier.depth() / lines + multiplier.padding();
        code.add("__shared__ __align__(16) $ $_tiles[2][$][$];", type, name, lines, length);
    }

    /** Moves what was fetched into the tile that the variable {@code filling} selects. */
    void stash(Code code) {
        loader.stash(code, hasLinesAlongDepth(), (outer, depth) -> element("filling", outer, depth));
    }
}
