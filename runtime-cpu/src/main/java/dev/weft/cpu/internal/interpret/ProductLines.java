package dev.weft.cpu.internal.interpret;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.lower.LineSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Var;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@link LineSweeps} of one product, translated for the first tier. */
final class ProductLines {
    /** A sweep along lines of scratch memory, which another loop numbers. */
    final class Line {
        private final int across;
        private final BlockSweep sweep;

        private Line(Sweep sweep, Var across) {
            this.across = layout.position(across);
            this.sweep = new BlockSweep(sweep, new BlockAxes(layout, sweep.loop(), across), target);
        }

        /** Runs on so many lines, the first of which starts at {@code array[at]}, and leaves their folds in the frame. */
        void run(Frame frame, Object array, long fixed, long from, int length, long at, int lines) {
            sweep.startFolds(frame, lines);
            frame.arrays[line] = array;
            frame.positions[origin] = at - from;
            frame.positions[across] = fixed;
            sweep.run(frame, from, from + length, lines);
        }
    }

    /** How an operand is fetched and, if it is plain, found. */
    final class Operand {

        final Line fetch;
        private final int along;
        private final int slot;
        private final @Nullable Formula index;

        private Operand(OperandLines lines, OperandLines stored) {

            this.fetch = new Line(sweeps.fetch(lines), lines.across());
            this.along = layout.position(lines.along());
            Form.Load load = stored.plain().isPresent() ? stored.operand().form(Form.Load.class) : null;
            this.slot = load == null ? 0 : load.buffer().slot();
            this.index = load == null ? null : new Formula(load.index(), layout, Map.of());
        }

        Object array(Frame frame) {
            return frame.array(slot);
        }

        /** Returns where a line's element is in the {@link #array}. */
        int locate(Frame frame, long fixed, long from) {
            frame.positions[fetch.across] = fixed;
            frame.positions[along] = from;
            return frame.start(slot) + (int) Objects.requireNonNull(index).evaluate(frame);
        }
    }

    private final FrameLayout layout;
    private final Target target;
    private final LineSweeps sweeps;
    private final int line;
    private final int origin;
    private final LoopNest batch;
    private final Line finish;

    ProductLines(FrameLayout layout, Target target, LineSweeps sweeps, Sweep finish, Var row) {
        this.layout = layout;
        this.target = target;
        this.sweeps = sweeps;
        this.line = FrameLayout.arrayOf(sweeps.line());
        this.origin = layout.position(sweeps.origin());
        this.batch = new LoopNest(layout, sweeps.batch());
        this.finish = new Line(finish, row);
    }

    Operand operand(OperandLines lines) {
        return operand(lines, lines);
    }

    /** Returns an operand whose elements to find are those from which it is computed. */
    Operand operand(OperandLines lines, OperandLines stored) {
        return new Operand(lines, stored);
    }

    Line line(Sweep sweep, Var across) {
        return new Line(sweep, across);
    }

    void selectBatch(Frame frame, long number) {
        batch.select(frame, number);
    }

    void finish(Frame frame, Object sums, long fixed, long from, int length, int at, int rows) {
        finish.run(frame, sums, fixed, from, length, at - fixed * Blocking.SUMS_PITCH, rows);
    }
}
