package dev.weft.cpu.internal.interpret;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.loops.FoldLoops;
import dev.weft.cpu.internal.lower.AttentionSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.product.AttentionWorker;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Var;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One thread's worker for attention on the first tier. */
final class InterpretedAttention extends AttentionWorker {
    private static final class Program {
        final ProductLines lines;
        final ProductLines.Operand queries;
        final ProductLines.Operand keys;
        final ProductLines.Operand values;
        final ProductLines.Line score;
        final ProductLines.Line weigh;
        final ProductLines.Line rescale;
        final ProductLines.@Nullable Line ranges;
        final int firstKeys;
        final int endKeys;
        final boolean peaksAreKeys;
        final int argument;
        final int weights;
        final int weightsOrigin;
        final int firstQuery;

        Program(AttentionKernel kernel, FrameLayout layout, Target target) {
            Var first = layout.newVariable("firstQuery");
            firstQuery = layout.position(first);
            AttentionSweeps sweeps =
                    AttentionSweeps.of(kernel, layout, Index.of(kernel.m()).minus(Index.of(first)));
            lines = new ProductLines(layout, target, sweeps.lines(), sweeps.finish(), kernel.m());
            queries = lines.operand(AttentionSweeps.queries(kernel));
            OperandLines keyLines = AttentionSweeps.keys(kernel);
            OperandLines valueLines = AttentionSweeps.values(kernel);
            keys = lines.operand(keyLines, AttentionSweeps.stored(keyLines));
            values = lines.operand(valueLines, AttentionSweeps.stored(valueLines));
            score = lines.line(sweeps.score(), kernel.m());
            weigh = lines.line(sweeps.weigh(), kernel.m());
            rescale = lines.line(sweeps.rescale(), kernel.m());
            ranges = sweeps.ranges().map(sweep -> lines.line(sweep, kernel.n())).orElse(null);
            firstKeys = FrameLayout.arrayOf(sweeps.firstKeys());
            endKeys = FrameLayout.arrayOf(sweeps.endKeys());
            peaksAreKeys = kernel.accumulator() == DType.F32;
            argument = FrameLayout.arrayOf(sweeps.argument());
            weights = FrameLayout.arrayOf(sweeps.weights());
            weightsOrigin = layout.position(sweeps.weightsOrigin());
        }
    }

    private final Program program;
    private final Frame frame;

    private InterpretedAttention(Program program, Frame frame) {
        this.program = program;
        this.frame = frame;
    }

    static Function<Frame, Worker> translate(AttentionKernel kernel, FrameLayout layout, Target target) {
        Program program = new Program(kernel, layout, target);
        return frame -> new InterpretedAttention(program, frame);
    }

    @Override
    protected void bound() {
        frame.bind(buffers, starts, sizes);
    }

    @Override
    public void selectBatch(long batch) {
        program.lines.selectBatch(frame, batch);
    }

    @Override
    public void finish(long fixed, long from, int length, int at, int rows) {
        program.lines.finish(frame, line, fixed, from, length, at, rows);
    }

    @Override
    public void fetchLeft(long fixed, long from, int length, int at) {
        program.queries.fetch.run(frame, line, fixed, from, length, at, 1);
    }

    @Override
    public int locateLeft(long fixed, long from) {
        line = program.queries.array(frame);
        return program.queries.locate(frame, fixed, from);
    }

    @Override
    public void fetchKeys(long fixed, long from, int length, int at) {
        program.keys.fetch.run(frame, line, fixed, from, length, at, 1);
    }

    @Override
    public int locateKeys(long fixed, long from) {
        line = program.keys.array(frame);
        return program.keys.locate(frame, fixed, from);
    }

    @Override
    public void fetchValues(long fixed, long from, int length, int at) {
        program.values.fetch.run(frame, line, fixed, from, length, at, 1);
    }

    @Override
    public int locateValues(long fixed, long from) {
        line = program.values.array(frame);
        return program.values.locate(frame, fixed, from);
    }

    @Override
    public void fetchRanges(long query, int count) {
        frame.arrays[program.firstKeys] = firstKeys;
        frame.arrays[program.endKeys] = endKeys;
        Objects.requireNonNull(program.ranges).run(frame, line, 0, query, count, 0, 1);
    }

    @Override
    public void scoreLines(long query, long key, int length, int at, int lines, double[] peaks, int first) {
        run(program.score, query, key, length, at, lines);
        for (int i = 0; i < lines; i++) {
            long peak = BlockSweep.total(frame, 0, i);
            peaks[first + i] = program.peaksAreKeys ? fromOrderKey((int) peak) : Double.longBitsToDouble(peak);
        }
    }

    @Override
    public void weighLines(long query, int length, int at, int lines, double[] shifts, int first, int column) {
        pass(shifts, first, lines);
        frame.arrays[program.weights] = weights;
        frame.positions[program.weightsOrigin] = (long) first * Blocking.LEFT_PITCH + column;
        run(program.weigh, query, 0, length, at, lines);
        for (int i = 0; i < lines; i++) {
            shifts[first + i] = Double.longBitsToDouble(BlockSweep.total(frame, 0, i));
        }
    }

    @Override
    public void rescaleLines(long query, int length, int at, int lines, double[] factors, int first) {
        pass(factors, first, lines);
        run(program.rescale, query, 0, length, at, lines);
    }

    private void run(ProductLines.Line step, long query, long from, int length, int at, int lines) {
        frame.positions[program.firstQuery] = query;
        step.run(frame, line, query, from, length, at, lines);
    }

    private void pass(double[] arguments, int first, int lines) {
        for (int i = 0; i < lines; i++) {
            FoldLoops.write(frame.arrays[program.argument], i, Double.doubleToRawLongBits(arguments[first + i]));
        }
    }
}
