package dev.weft.cpu.internal.step;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.product.BlockWeight;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.kernel.BlockLoads;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request, rewritten so that its kernel reads block-quantised weights as they are packed.
 *
 * @param rest has the new kernel, and no such weight among its constants
 * @param weights by slot
 * @param right the right operand, if the kernel is a product along the rows of such a weight. The new kernel then has none.
 */
record BlockRequest(
        StepRequest rest,
        Map<Integer, PackedBlocks> weights,
        @Nullable BlockWeight right) {
    /** Requests that agree on this get the same kernel. */
    private record Key(Kernel kernel, Map<Integer, BlockLayout> layouts) {}

    static List<BlockRequest> ofAll(List<StepRequest> requests) {
        Map<Key, Kernel> rewritten = new HashMap<>();
        return requests.stream().map(request -> of(request, rewritten)).toList();
    }

    private static BlockRequest of(StepRequest request, Map<Key, Kernel> rewritten) {
        Map<Integer, PackedBlocks> weights = new HashMap<>();
        Map<Integer, BlockLayout> layouts = new HashMap<>();
        Map<Integer, ConstantData> others = new HashMap<>();
        request.constants().forEach((slot, constant) -> {
            PackedBlocks blocks = constant.blocks();
            if (blocks == null) {
                others.put(slot, constant);
            } else {
                weights.put(slot, blocks);
                layouts.put(slot, blocks.layout());
            }
        });
        if (weights.isEmpty()) {
            return new BlockRequest(request, weights, null);
        }
        BlockWeight right = request.kernel() instanceof ContractionKernel product ? rightOf(product, weights) : null;
        Kernel kernel = rewritten.computeIfAbsent(
                new Key(request.kernel(), layouts),
                key -> BlockLoads.decode(
                        right == null ? key.kernel : withoutRight((ContractionKernel) key.kernel), layouts));
        return new BlockRequest(new StepRequest(kernel, others), weights, right);
    }

    /** Recognises an operand whose columns are whole rows of a weight, from the start of a panel on. */
    private static @Nullable BlockWeight rightOf(ContractionKernel kernel, Map<Integer, PackedBlocks> weights) {
        if (!(kernel.right().form() instanceof Form.Load load) || !load.guards().isEmpty()) {
            return null;
        }
        PackedBlocks blocks = weights.get(load.buffer().slot());
        Size offset = load.index().offset();
        if (blocks == null || !offset.isConstant()) {
            return null;
        }
        long depth = blocks.layout().depth();
        Index alongRows = Index.of(kernel.n())
                .times(Size.of(depth))
                .plus(Index.of(kernel.k()))
                .plus(offset);
        return load.index().equals(alongRows)
                        && kernel.k().extent().is(depth)
                        && offset.constant() % (depth * PANEL_ROWS) == 0
                ? new BlockWeight(blocks, (int) (offset.constant() / depth / PANEL_ROWS))
                : null;
    }

    private static Kernel withoutRight(ContractionKernel kernel) {
        return kernel.with(kernel.nests(), List.of(kernel.left(), new Exprs().constant(DType.F32, 0)), kernel.stores());
    }

    /** Hands the weights to the step that was prepared for the rest. */
    PreparedStep equip(PreparedStep step) {
        return SuppliedBuffers.of(
                right == null ? step : withRight(step, right),
                weights,
                blocks -> new Span(
                        blocks.words(), blocks.start(), (int) blocks.layout().ints()));
    }

    private static PreparedStep withRight(PreparedStep step, BlockWeight right) {
        return step instanceof SuppliedBuffers supplied
                ? new SuppliedBuffers(withRight(supplied.step(), right), supplied.spans())
                : ((ContractionStep) step).with(right);
    }
}
