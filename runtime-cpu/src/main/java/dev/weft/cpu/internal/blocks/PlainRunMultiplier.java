package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.internal.array.BlockScheme;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Multiplies by codes of 4 to 6 bits in plain loops. C2 vectorises only long ones, so the same line of all panels is first
 * gathered into one array. One multiplication then serves the rows in both halves of an int.
 */
final class PlainRunMultiplier extends BlockMultiplier {
    private static final int BOTH_HALVES = 0x1_0001;

    /** The pieces that have bits, which are an even number. */
    private final CodeRuns.Piece[] fields;

    PlainRunMultiplier(BlockScheme scheme) {
        super(scheme);
        this.fields = Stream.of(pieces).filter(piece -> piece.width() > 0).toArray(CodeRuns.Piece[]::new);
    }

    @Override
    public void beginRows(BlockScratch scratch, int rows, int depth) {
        super.beginRows(scratch, rows, depth);
        scratch.gathered.reserve(rows);
    }

    @Override
    public void multiply(BlockScratch scratch, int[] words, int at, int panels, Span sums, int pitch) {
        LeftRows left = scratch.left;
        GatheredLines lines = scratch.gathered;
        for (int row = 0; row < left.rows; row++) {
            Arrays.fill(lines.sums[row][0], 0);
            Arrays.fill(lines.sums[row][1], 0);
        }
        for (int k = 0, group = at; k < left.depth; k += groupLength, group += groupInts) {
            addGroup(scratch, words, group, panels, k);
        }
        for (int row = 0; row < left.rows; row++) {
            for (int i = 0; i < 2 * panels; i++) {
                int to = sums.start() + row * pitch + i * LINE_INTS;
                System.arraycopy(lines.sums[row][i % 2], i / 2 * LINE_INTS, sums.array(), to, LINE_INTS);
            }
        }
    }

    private void addGroup(BlockScratch scratch, int[] words, int group, int panels, int k) {
        LeftRows left = scratch.left;
        GatheredLines lines = scratch.gathered;
        int n = panels * LINE_INTS;
        BlockLoops.gather(words, group, panelInts(left), panels, lines.header, scheme.headerWords());
        BlockLoops.readReals(
                lines.header, 0, scheme.scaleBits(), scheme.hasFactors() ? lines.groupScales : lines.scales, n);
        if (scheme.hasOffsets()) {
            float[][] offsets = scheme.hasFactors() ? lines.groupMinima : lines.offsets;
            BlockLoops.readReals(lines.header, scheme.scaleBits() / WORD_BITS, scheme.offsetBits(), offsets, n);
        }
        for (int run = 0; run < runs.inGroup(); run++) {
            if (run % runs.inBlock() == 0) {
                findScales(lines, run / runs.inBlock(), n);
            }
            int codes = group + (scheme.headerWords() + run * runs.words()) * LINE_INTS;
            BlockLoops.gather(words, codes, panelInts(left), panels, lines.codes, runs.words());
            for (int row = 0; row < left.rows; row++) {
                addRun(left, lines, left.position(row, k + run * runLength), lines.sums[row], n);
            }
        }
    }

    private void findScales(GatheredLines lines, int block, int n) {
        if (scheme.hasFactors()) {
            applyFactor(lines, scheme.factorBit(block), lines.groupScales, lines.scales, n);
        }
        if (scheme.hasFactors() && scheme.hasMinima()) {
            applyFactor(lines, scheme.factorBit(block) + scheme.factorBits(), lines.groupMinima, lines.offsets, n);
        }
        for (int half = 0; half < 2 && scheme.hasMinima(); half++) {
            BlockLoops.addMultiple(runs.centre(), lines.scales[half], lines.offsets[half], n);
        }
        for (int half = 0; half < 2 && scheme.hasShifts(); half++) {
            BlockLoops.multiply(lines.scales[half], lines.offsets[half], n);
        }
    }

    private void applyFactor(GatheredLines lines, int bit, float[][] ofGroup, float[][] ofBlock, int n) {
        int sign = scheme.hasSignedFactors() ? 1 << (scheme.factorBits() - 1) : 0;
        int[] word = lines.header[bit / WORD_BITS];
        BlockLoops.extract(
                word, lines.header[bit / WORD_BITS + 1], bit % WORD_BITS, scheme.factorBits(), sign, lines.dots, n);
        BlockLoops.multiplyByFields(lines.dots, sign, ofGroup, ofBlock, n);
    }

    private void addRun(LeftRows left, GatheredLines lines, int position, float[][] sums, int n) {
        for (int i = 0; i < fields.length; i += 2) {
            CodeRuns.Piece x = fields[i];
            CodeRuns.Piece y = fields[i + 1];
            BlockLoops.addFields(
                    lines.codes[x.word()],
                    x.shift(),
                    mask(x),
                    factor(left, position, x),
                    lines.codes[y.word()],
                    y.shift(),
                    mask(y),
                    factor(left, position, y),
                    lines.dots,
                    n);
        }
        int run = position / runLength;
        float step = left.steps[2 * run];
        float total = left.steps[2 * run + 1];
        int start = -runs.centre() * (int) total * BOTH_HALVES;
        BlockLoops.addDots(
                lines.dots, start, lines.scales, scheme.hasOffsets() ? lines.offsets : null, total, step, sums, n);
    }

    private static int mask(CodeRuns.Piece piece) {
        return ((1 << piece.width()) - 1) * BOTH_HALVES;
    }

    private static int factor(LeftRows left, int position, CodeRuns.Piece piece) {
        return left.levels[position + piece.code()] >> Short.SIZE << piece.below();
    }
}
