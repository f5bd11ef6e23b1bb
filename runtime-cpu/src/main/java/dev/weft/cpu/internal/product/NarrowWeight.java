package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/** A right operand whose panels hold 16-bit floats or bytes, and the zero and the scale of each column. */
public final class NarrowWeight implements NarrowOperand {
    private static final double WIDENER_GAIN = 0.2;

    final PackedOperand codes;
    final Decoding decoding;
    final float[] zeros;
    final float[] scales;

    /** Held so that other programs find it. */
    private final PackedWeight weight;

    /** Takes a function from a column to its zero, and one to its scale. */
    public NarrowWeight(PackedWeight weight, IntToDoubleFunction zero, IntToDoubleFunction scale) {
        this.weight = weight;
        this.codes = weight.operand();
        int columns = codes.layout().columns();
        this.zeros = new float[columns + Blocking.WIDEST_PANEL];
        this.scales = new float[zeros.length];
        boolean centred = false;
        boolean scaled = false;
        for (int n = 0; n < columns; n++) {
            zeros[n] = (float) zero.applyAsDouble(n);
            scales[n] = (float) scale.applyAsDouble(n);
            centred |= Float.floatToRawIntBits(zeros[n]) != 0;
            scaled |= scales[n] != 1;
        }
        this.decoding = new Decoding(Objects.requireNonNull(weight.code()), centred, scaled);
    }

    @Override
    public long heapBytes() {
        return weight.heapBytes();
    }

    @Override
    public int blockDepth() {
        return codes.blockDepth();
    }

    @Override
    public Widener widener(Blocking blocking, SharedRoutines routines) {
        int width = codes.layout().panelWidth();
        PanelWidener generated = routines.generated(new WidenerRoutine(decoding, width), WIDENER_GAIN);
        PanelWidener widener = generated != null ? generated : decoding.plainWidener(width);
        return (k, depth, n, columns, panels, at) -> {
            int steps = Blocking.padded(depth);
            int skipped = (int) (k % blockDepth());
            int height = (int) Math.min(blockDepth(), codes.layout().depth() - k + skipped);
            for (int first = 0; first < columns; first += width) {
                int from = codes.offset(k - skipped, height, n + first) + skipped * width;
                int to = at + first * steps;
                widener.widen(codes.panels().array(), from, zeros, scales, (int) n + first, panels, to, depth);
                Arrays.fill(panels, to + depth * width, to + steps * width, 0);
            }
        };
    }

    @Override
    public boolean widensPartsOfBlocks() {
        return true;
    }

    @Override
    public Optional<Launch> ownLaunch(
            Contraction product, KernelForm form, long[] arguments, int threads, SharedRoutines routines) {
        return StreamingLaunch.tilesFor(product, decoding, routines)
                .map(tiles -> new StreamingLaunch(form, arguments, threads, product, tiles, routines));
    }
}
