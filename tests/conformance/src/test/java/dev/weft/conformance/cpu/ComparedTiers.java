package dev.weft.conformance.cpu;

import dev.weft.array.DType;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs each launch on the second tier, and on copies of its results also on the first and on a mixture of the two. It fails
 * unless all give the same bits; only which NaN a NaN is may differ.
 */
final class ComparedTiers implements Backend {
    private static final List<Tiering> OTHERS = List.of(Tiering.FIRST_ONLY, Tiering.MIXED);

    private final CpuOptions options;
    private final Backend second;

    ComparedTiers(CpuOptions options) {
        this.options = options;
        this.second = new CpuBackend(options.withTiering(Tiering.SECOND_ONLY));
    }

    @Override
    public KernelSource source(Kernel kernel) {
        return second.source(kernel);
    }

    @Override
    public boolean wantsConvolutionKernel(Node convolution, boolean channelsLast) {
        return second.wantsConvolutionKernel(convolution, channelsLast);
    }

    @Override
    public void connect() {
        second.connect();
    }

    @Override
    public Memory memory() {
        return second.memory();
    }

    @Override
    public List<Object> hostBuffers(List<ConstantData> constants) {
        return second.hostBuffers(constants);
    }

    @Override
    public Lane openLane() {
        return second.openLane();
    }

    @Override
    public List<PreparedStep> prepare(List<StepRequest> requests) {
        List<PreparedStep> steps = second.prepare(requests);
        List<List<PreparedStep>> others = OTHERS.stream()
                .map(tiering -> new CpuBackend(options.withTiering(tiering)).prepare(requests))
                .toList();
        return IntStream.range(0, requests.size())
                .<PreparedStep>mapToObj(i -> new Compared(
                        requests.get(i).kernel(),
                        steps.get(i),
                        others.stream().map(other -> other.get(i)).toList()))
                .toList();
    }

    private record Compared(Kernel kernel, PreparedStep step, List<PreparedStep> others) implements PreparedStep {
        @Override
        public boolean readsConstant(int position) {
            return step.readsConstant(position) || others.stream().anyMatch(other -> other.readsConstant(position));
        }

        @Override
        public BoundStep bind(long[] arguments) {
            BoundStep bound = step.bind(arguments);
            List<BoundStep> alternatives =
                    others.stream().map(other -> other.bind(arguments)).toList();
            List<Buffer> results = kernel.writes();
            return (lane, buffers) -> {
                List<Object[]> copies = alternatives.stream()
                        .map(any -> withCopiesOf(results, buffers))
                        .toList();
                bound.launch(lane, buffers);
                // A commit's rehearsal sends all its results to one buffer, which keeps whichever is stored last.
                boolean rehearsed = results.stream()
                                .map(result -> buffers[result.slot()])
                                .distinct()
                                .count()
                        < results.size();
                for (int i = 0; i < alternatives.size() && !rehearsed; i++) {
                    alternatives.get(i).launch(lane, copies.get(i));
                    for (Buffer result : results) {
                        compare(OTHERS.get(i), result, buffers[result.slot()], copies.get(i)[result.slot()]);
                    }
                }
            };
        }

        private void compare(Tiering tiering, Buffer result, Object expected, Object actual) {
            Object wanted = elementsOf(expected);
            if (!Objects.deepEquals(wanted, actual)) {
                for (int i = 0; i < Array.getLength(wanted); i++) {
                    if (!Array.get(wanted, i).equals(Array.get(actual, i))
                            && !(isHalfNaN(result.dtype(), wanted, i) && isHalfNaN(result.dtype(), actual, i))) {
                        throw new AssertionError(tiering + " gives " + Array.get(actual, i) + " and the second tier "
                                + Array.get(wanted, i) + " at " + i + " of " + result + " in\n"
                                + KernelPrinter.print(kernel));
                    }
                }
            }
        }
    }

    /** A result that overwrites an operand does so in the copy too. */
    private static Object[] withCopiesOf(List<Buffer> results, Object[] buffers) {
        Map<Object, Object> copies = new IdentityHashMap<>();
        results.forEach(result -> copies.computeIfAbsent(buffers[result.slot()], ComparedTiers::elementsOf));
        return Stream.of(buffers)
                .map(buffer -> copies.getOrDefault(buffer, buffer))
                .toArray();
    }

    private static Object elementsOf(Object buffer) {
        Object array = Span.arrayOf(buffer);
        Object copy = Array.newInstance(array.getClass().getComponentType(), Span.lengthOf(buffer));
        System.arraycopy(array, Span.startOf(buffer), copy, 0, Span.lengthOf(buffer));
        return copy;
    }

    private static boolean isHalfNaN(DType type, Object array, int at) {
        return type.isHalf() && (Array.getShort(array, at) & Short.MAX_VALUE) > (type == DType.F16 ? 0x7c00 : 0x7f80);
    }
}
