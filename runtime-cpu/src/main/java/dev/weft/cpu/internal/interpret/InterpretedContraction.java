package dev.weft.cpu.internal.interpret;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.lower.ConvolutionSweeps;
import dev.weft.cpu.internal.lower.LineSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.ContractionWorker;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One thread's worker for a contraction or a convolution on the first tier. */
final class InterpretedContraction extends ContractionWorker {
    /** A left operand that must be computed also has a sweep over {@code several} lines. */
    private record Program(
            ProductLines lines,
            ProductLines.Operand left,
            ProductLines.@Nullable Line several,
            ProductLines.Operand right) {}

    private final Program program;
    private final Frame frame;

    private InterpretedContraction(Program program, Frame frame) {
        this.program = program;
        this.frame = frame;
    }

    static Function<Frame, Worker> translate(ContractionKernel kernel, FrameLayout layout, Target target) {
        LineSweeps sweeps = LineSweeps.of(layout, kernel.accumulator(), kernel.batch(), Sweep.Range.ALIGNED);
        ProductLines lines =
                new ProductLines(layout, target, sweeps, sweeps.finish(kernel, kernel.m(), kernel.n()), kernel.m());
        OperandLines left = OperandLines.of(kernel.left(), kernel.m(), kernel.k());
        Program program = new Program(
                lines,
                lines.operand(left),
                left.plain().isPresent() ? null : lines.line(sweeps.fetchSeveral(left), left.across()),
                lines.operand(OperandLines.of(kernel.right(), kernel.n(), kernel.k())));
        return frame -> new InterpretedContraction(program, frame);
    }

    static Function<Frame, Worker> translate(ConvolutionKernel kernel, FrameLayout layout, Target target) {
        ConvolutionSweeps convolution = new ConvolutionSweeps(kernel);
        LineSweeps sweeps = convolution.lines(layout);
        ProductLines lines =
                new ProductLines(layout, target, sweeps, sweeps.finish(kernel, kernel.x(), kernel.n()), kernel.x());
        Program program =
                new Program(lines, lines.operand(convolution.pixels()), null, lines.operand(convolution.weights()));
        return frame -> new InterpretedContraction(program, frame);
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
        program.left.fetch.run(frame, line, fixed, from, length, at, 1);
    }

    @Override
    public void fetchLeftLines(long fixed, long from, int length, int at, int lines) {
        if (program.several == null) {
            super.fetchLeftLines(fixed, from, length, at, lines);
        } else {
            program.several.run(frame, line, fixed, from, length, at - fixed * Blocking.LEFT_PITCH, lines);
        }
    }

    @Override
    public int locateLeft(long fixed, long from) {
        line = program.left.array(frame);
        return program.left.locate(frame, fixed, from);
    }

    @Override
    public void fetchRight(long fixed, long from, int length, int at) {
        program.right.fetch.run(frame, line, fixed, from, length, at, 1);
    }

    @Override
    public int locateRight(long fixed, long from) {
        line = program.right.array(frame);
        return program.right.locate(frame, fixed, from);
    }
}
