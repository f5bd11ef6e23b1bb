package dev.weft.cpu.internal.interpret;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.RangeWorker;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.lower.RowStrategy;
import dev.weft.cpu.internal.lower.ScatterSweep;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.ScatterKernel;
import java.util.Optional;
import java.util.function.Function;

/** A kernel of any shape, translated for the first tier. It can run at once, and allocates nothing as it runs. */
public final class InterpretedKernel implements KernelForm {
    private final FrameLayout layout;
    private final Workload workload;
    private final Function<Frame, Worker> workers;

    private InterpretedKernel(FrameLayout layout, Workload workload, Function<Frame, Worker> workers) {
        this.layout = layout;
        this.workload = workload;
        this.workers = workers;
    }

    private InterpretedKernel(FrameLayout layout, RangeProgram program) {
        this(layout, program.workload(), frame -> new InterpretedRange(program, frame));
    }

    /** Translates a kernel so that it gives the bits of the code that is generated for the target. */
    public static InterpretedKernel of(Kernel kernel, Target target) {
        FrameLayout layout = new FrameLayout(kernel);
        return switch (kernel.shape()) {
            case POINTWISE ->
                new InterpretedKernel(layout, new PointwiseProgram((PointwiseKernel) kernel, layout, target));
            case ROW -> new InterpretedKernel(layout, rows((RowKernel) kernel, layout, target));
            case SCATTER -> {
                ScatterKernel scatter = (ScatterKernel) kernel;
                yield new InterpretedKernel(
                        layout, new ScatterProgram(scatter, ScatterSweep.of(scatter), layout, target));
            }
            case CONTRACTION -> {
                ContractionKernel product = (ContractionKernel) kernel;
                yield new InterpretedKernel(
                        layout, Costs.of(product), InterpretedContraction.translate(product, layout, target));
            }
            case CONVOLUTION -> {
                ConvolutionKernel convolution = (ConvolutionKernel) kernel;
                yield new InterpretedKernel(
                        layout, Costs.of(convolution), InterpretedContraction.translate(convolution, layout, target));
            }
            case ATTENTION -> {
                AttentionKernel attention = (AttentionKernel) kernel;
                yield new InterpretedKernel(
                        layout, Costs.of(attention), InterpretedAttention.translate(attention, layout, target));
            }
            case ROUTINE -> throw new IllegalArgumentException("a routine has nothing to interpret");
            case CHAIN -> {
                ChainKernel chain = (ChainKernel) kernel;
                yield new InterpretedKernel(layout, Costs.of(chain), InterpretedChain.translate(chain, layout, target));
            }
        };
    }

    private static RangeProgram rows(RowKernel kernel, FrameLayout layout, Target target) {
        RowStrategy strategy = new RowStrategy(kernel);
        Optional<PointwiseKernel> unrolled = strategy.unrolled();
        if (unrolled.isPresent()) {
            return new PointwiseProgram(unrolled.get(), layout, target);
        }
        return strategy.isAcross()
                ? new ColumnProgram(kernel, strategy.axis(), layout, target)
                : new RowProgram(kernel, strategy.axis(), layout, target);
    }

    @Override
    public Workload workload() {
        return workload;
    }

    @Override
    public long[] sizes(long[] arguments) {
        return layout.evaluateSizes(Kernel.sizes(arguments));
    }

    /** Returns sizes that serve the sweeps which use no dynamic one. */
    public long[] staticSizes() {
        return layout.evaluateSizes(name -> 1);
    }

    @Override
    public Worker create(Seat seat) {
        return workers.apply(layout.newFrame(seat));
    }

    private static final class InterpretedRange extends RangeWorker {
        private final RangeProgram program;
        private final Frame frame;

        InterpretedRange(RangeProgram program, Frame frame) {
            this.program = program;
            this.frame = frame;
        }

        @Override
        protected void bound() {
            frame.bind(buffers, starts, sizes);
            program.bind(frame);
        }

        @Override
        public void run(long from, long to) {
            program.run(frame, from, to);
        }
    }
}
