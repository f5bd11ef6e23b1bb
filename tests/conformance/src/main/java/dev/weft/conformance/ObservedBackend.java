package dev.weft.conformance;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RoutineKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A backend that notes what it is asked to compile and launch, so that a test can show what it reached. */
final class ObservedBackend implements Backend {
    /** No vector has more lanes of 32 bits. */
    private static final int WIDEST_VECTOR = 16;

    private final Backend backend;
    private final AtomicInteger compilations = new AtomicInteger();
    private final Set<Kernel.Shape> launched = ConcurrentHashMap.newKeySet();
    private final Set<Kernel.Shape> launchedWithTail = ConcurrentHashMap.newKeySet();

    ObservedBackend(Backend backend) {
        this.backend = backend;
    }

    int compilations() {
        return compilations.get();
    }

    Set<Kernel.Shape> launched() {
        return launched;
    }

    /** Returns the shapes that ran with an innermost loop that was longer than a vector and of odd length. */
    Set<Kernel.Shape> launchedWithTail() {
        return launchedWithTail;
    }

    @Override
    public KernelSource source(Kernel kernel) {
        return backend.source(kernel);
    }

    @Override
    public boolean favoursHalfProducts() {
        return backend.favoursHalfProducts();
    }

    @Override
    public boolean wantsConvolutionKernel(Node convolution, boolean channelsLast) {
        return backend.wantsConvolutionKernel(convolution, channelsLast);
    }

    @Override
    public void connect() {
        backend.connect();
    }

    @Override
    public Memory memory() {
        return backend.memory();
    }

    @Override
    public List<PreparedStep> prepare(List<StepRequest> steps) {
        compilations.incrementAndGet();
        List<PreparedStep> prepared = backend.prepare(steps);
        return IntStream.range(0, steps.size())
                .<PreparedStep>mapToObj(i -> new ObservedStep(steps.get(i).kernel(), prepared.get(i)))
                .toList();
    }

    @Override
    public List<Object> hostBuffers(List<ConstantData> constants) {
        return backend.hostBuffers(constants);
    }

    @Override
    public Lane openLane() {
        return backend.openLane();
    }

    private final class ObservedStep implements PreparedStep {
        private final Kernel kernel;
        private final PreparedStep step;

        ObservedStep(Kernel kernel, PreparedStep step) {
            this.kernel = kernel;
            this.step = step;
        }

        @Override
        public BoundStep bind(long[] arguments) {
            BoundStep bound = step.bind(arguments);
            Stream<Size> innermost = kernel instanceof RoutineKernel routine
                    ? routine.type(0).shape().stream().skip(routine.type(0).rank() - 1L)
                    : kernel.nests().stream()
                            .map(loops -> loops.get(loops.size() - 1))
                            .map(Var::extent);
            boolean hasTail = innermost
                    .mapToLong(extent -> extent.evaluate(name -> arguments[Kernel.sizePosition(name)]))
                    .anyMatch(length -> length > WIDEST_VECTOR && length % 2 == 1);
            return (lane, buffers) -> {
                launched.add(kernel.shape());
                if (hasTail) {
                    launchedWithTail.add(kernel.shape());
                }
                bound.launch(lane, buffers);
            };
        }

        @Override
        public boolean readsConstant(int position) {
            return step.readsConstant(position);
        }

        @Override
        public void close() {
            step.close();
        }
    }
}
