package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.ConvolutionChoice;
import dev.weft.cpu.internal.product.SizedConvolution;
import dev.weft.cpu.internal.product.WinogradLaunch;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Has the constant filters of convolutions packed, by adding to a program's steps a product that has them as its right operand. */
public final class ConvolutionFilters {
    private ConvolutionFilters() {}

    /** Returns a step for each request, from a function that prepares steps and packs their products' constant operands. */
    public static List<PreparedStep> around(
            List<StepRequest> requests, Function<List<StepRequest>, List<PreparedStep>> preparation) {
        List<StepRequest> all = new ArrayList<>(requests);
        IdentityHashMap<Kernel, Kernel> products = new IdentityHashMap<>();
        List<Integer> convolutions = new ArrayList<>();
        for (int i = 0; i < requests.size(); i++) {
            if (requests.get(i).kernel() instanceof ConvolutionKernel kernel) {
                Map<Integer, ConstantData> constants = requests.get(i).constants();
                Map<Integer, ConstantData> others = new HashMap<>(constants);
                others.keySet().retainAll(ConvolutionStep.otherSlots(kernel));
                all.set(i, new StepRequest(kernel, others));
                all.add(new StepRequest(products.computeIfAbsent(kernel, any -> productOf(kernel)), constants));
                convolutions.add(i);
            }
        }
        List<PreparedStep> steps = new ArrayList<>(preparation.apply(all));
        int next = requests.size();
        for (int i : convolutions) {
            // A step that also gathers from a packed table is wrapped. It reads its filters as they were loaded.
            if (steps.get(next++) instanceof ContractionStep product && steps.get(i) instanceof ConvolutionStep step) {
                steps.set(i, step.with(product));
            }
        }
        return List.copyOf(steps.subList(0, requests.size()));
    }

    /** Returns the kernel that would sum each filter's weights, into a buffer of its own. */
    private static Kernel productOf(ConvolutionKernel kernel) {
        Exprs exprs = new Exprs();
        DType type = kernel.accumulator();
        int slots = Stream.concat(kernel.reads().stream(), kernel.writes().stream())
                        .mapToInt(Buffer::slot)
                        .max()
                        .orElse(0)
                + 1;
        Var rows = new Var(kernel.x().id(), Size.of(2));
        return new ContractionKernel(
                List.of(new Var(kernel.y().id(), Size.ONE)),
                rows,
                kernel.n(),
                kernel.k(),
                left(exprs, kernel, new Buffer(slots + 1, type), rows),
                new Rewriter(exprs).rewrite(kernel.weight()),
                List.of(new Store(new Buffer(slots, type), Index.of(kernel.n()), exprs.product(type))));
    }

    /** Blocks of depth follow the runs of a left operand. For Winograd these are its own blocks, so that it widens no more than it takes. */
    private static Expr left(Exprs exprs, ConvolutionKernel kernel, Buffer buffer, Var rows) {
        long channels = kernel.source().channel().extent().constant();
        long run = WinogradLaunch.blockDepth(channels);
        if (ConvolutionChoice.method(kernel) != SizedConvolution.Method.WINOGRAD || channels % run != 0) {
            return exprs.constant(buffer.dtype(), 1);
        }
        Index k = Index.of(kernel.k());
        Index position = k.floorDiv(Size.of(run))
                .times(Size.of(2 * run))
                .plus(k.mod(Size.of(run)))
                .plus(Index.of(rows).times(Size.of(run)));
        return exprs.load(buffer, position, List.of());
    }
}
