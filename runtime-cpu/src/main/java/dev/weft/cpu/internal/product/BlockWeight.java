package dev.weft.cpu.internal.product;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.cpu.internal.blocks.BlockMultiplier;
import dev.weft.cpu.internal.blocks.BlockStages;
import dev.weft.cpu.internal.blocks.CodeWidener;
import dev.weft.cpu.internal.blocks.LeftRows;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.PackedBlocks;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A right operand whose columns are the rows of a block-quantised weight, from one of its panels on. Products read the packed
 * form. Only many rows whose activations stay floats take tiles of floats.
 */
public record BlockWeight(PackedBlocks blocks, int firstPanel) implements NarrowOperand {
    private static final double STAGES_GAIN = 0.7;
    private static final double DARING_GAIN = 0.15;
    private static final double WIDENER_GAIN = 0.2;

    @Override
    public long heapBytes() {
        return blocks.heapBytes();
    }

    @Override
    public int blockDepth() {
        int depth = blocks.layout().depth();
        long even = Multiples.ceilDiv(depth, Multiples.ceilDiv(depth, Blocking.MAX_DEPTH));
        return (int) Multiples.roundUp(even, scheme().blockLength());
    }

    @Override
    public Optional<Launch> ownLaunch(
            Contraction product, KernelForm form, long[] arguments, int threads, SharedRoutines routines) {
        if (!scheme().roundsActivations() && product.size().rows() > LeftRows.MOST_STREAMED) {
            return Optional.empty();
        }
        BlockStages stages = stages(routines);
        BlockMultiplier multiplier =
                stages == null ? BlockMultiplier.plain(scheme()) : BlockMultiplier.staged(scheme(), stages);
        return Optional.of(new BlockLaunch(form, arguments, threads, product, multiplier, routines));
    }

    /** Returns the fastest stages that are ready. The daring ones are asked for last. */
    private @Nullable BlockStages stages(SharedRoutines routines) {
        BlockStages safe = routines.generated(new BlockRoutine(scheme(), false), STAGES_GAIN);
        BlockStages daring = safe == null ? null : routines.generated(new BlockRoutine(scheme(), true), DARING_GAIN);
        return daring != null ? daring : safe;
    }

    @Override
    public Widener widener(Blocking blocking, SharedRoutines routines) {
        CodeWidener widener =
                routines.generated(new BlockRoutine(scheme(), false), WIDENER_GAIN) instanceof CodeWidener generated
                        ? generated
                        : this::widenPlainly;
        int width = blocking.panelWidth();
        int together = Math.min(LINE_INTS, Integer.lowestOneBit(width));
        int blockLength = scheme().blockLength();
        return (k, depth, n, columns, panels, at) -> {
            for (int j = 0; j < columns; j += together) {
                int row = (int) n + j;
                widener.widenCodes(
                        blocks.words(),
                        groupStart(row, (int) k / blockLength) + row % LINE_INTS,
                        row % PANEL_ROWS < LINE_INTS ? WORD_BITS : 0,
                        together,
                        panels,
                        at + j / width * width * depth + j % width,
                        width,
                        depth / blockLength);
            }
        };
    }

    private void widenPlainly(int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count) {
        BlockLoops.widenCodes(scheme(), words, at, lift, rows, panels, to, pitch, count);
    }

    /** Returns where a group starts in the panel that has one of the operand's columns. */
    int groupStart(int column, int group) {
        return blocks.start() + blocks.layout().groupStart(firstPanel + column / PANEL_ROWS, group);
    }

    private BlockScheme scheme() {
        return blocks.layout().scheme();
    }
}
