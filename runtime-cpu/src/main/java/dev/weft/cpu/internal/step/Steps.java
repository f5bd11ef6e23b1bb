package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.launch.ThreadPool;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RowKernel;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Prepares the steps of one program. */
public final class Steps {
    private Steps() {}

    /** Returns a step for each request, given the context of each kernel. Constant operands are packed within the capacity. */
    public static List<PreparedStep> prepare(
            List<StepRequest> requests, Function<Kernel, StepContext> contexts, int threads, long capacity) {
        List<BlockRequest> rewritten = BlockRequest.ofAll(requests);
        List<PreparedStep> steps =
                prepareAndPack(rewritten.stream().map(BlockRequest::rest).toList(), contexts, threads, capacity);
        return IntStream.range(0, steps.size())
                .mapToObj(i -> rewritten.get(i).equip(steps.get(i)))
                .toList();
    }

    private static List<PreparedStep> prepareAndPack(
            List<StepRequest> requests, Function<Kernel, StepContext> contexts, int threads, long capacity) {
        IdentityHashMap<Kernel, Integer> numbers = new IdentityHashMap<>();
        List<Kernel> distinct = new ArrayList<>();
        for (StepRequest request : requests) {
            if (numbers.putIfAbsent(request.kernel(), distinct.size()) == null) {
                distinct.add(request.kernel());
            }
        }
        Function<Kernel, PreparedStep> preparation = kernel -> prepare(kernel, contexts.apply(kernel));
        List<PreparedStep> ofDistinct = ThreadPool.map(distinct, threads, preparation);
        List<PreparedStep> unpacked = new ArrayList<>();
        for (StepRequest request : requests) {
            unpacked.add(ofDistinct.get(Objects.requireNonNull(numbers.get(request.kernel()))));
        }
        return ConstantPacking.apply(requests, unpacked, preparation, capacity, threads);
    }

    private static PreparedStep prepare(Kernel kernel, StepContext context) {
        return switch (kernel.shape()) {
            case POINTWISE, SCATTER -> new RangeStep(kernel, context);
            case ROUTINE -> throw new IllegalArgumentException("a routine has no tiers");
            case ROW -> new RowStep((RowKernel) kernel, context);
            case ATTENTION -> AttentionStep.of((AttentionKernel) kernel, context);
            case CHAIN -> new ChainStep((ChainKernel) kernel, context);
            case CONVOLUTION -> new ConvolutionStep((ConvolutionKernel) kernel, context);
            case CONTRACTION -> new ContractionStep((ContractionKernel) kernel, context);
        };
    }
}
