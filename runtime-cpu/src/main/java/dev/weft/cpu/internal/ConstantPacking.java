package dev.weft.cpu.internal;

import dev.weft.cpu.internal.launch.PackedOperand;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.size.Size;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Packs the constant right operands of one program's contractions, each once however many steps use it. */
final class ConstantPacking {
    /** Packing may multiply the memory of the constants by this much; beyond it the operand is mostly a broadcast. */
    private static final int LARGEST_GROWTH = 2;

    private static final long LARGEST_OPERAND = 1L << 30;
    private static final int WIDEST_PANEL = 64;

    /** Arrays compare by identity, and so does the compiled kernel. */
    private record Key(KernelCompiler.Compiled compiled, List<Object> constants) {}

    private final Map<Key, PackedOperand> packed = new ConcurrentHashMap<>();

    /** Returns the step's right operand, packed, or null if it can change between runs or batches. */
    @Nullable
    PackedOperand pack(ContractionStep step, Map<Integer, Object> constants) {
        ContractionKernel kernel = step.kernel();
        Size depth = kernel.k().extent();
        Size columns = kernel.n().extent();
        Object[] buffers = new Object
                [constants.keySet().stream().mapToInt(slot -> slot + 1).max().orElse(0)];
        List<Object> sources = new ArrayList<>();
        for (Expr expr : Expr.postOrder(List.of(kernel.right()))) {
            if (!expr.indices().stream().allMatch(index -> isFixed(index, kernel))) {
                return null;
            }
            if (expr.form() instanceof Form.Load load) {
                Object constant = constants.get(load.buffer().slot());
                if (constant == null) {
                    return null;
                }
                buffers[load.buffer().slot()] = constant;
                sources.add(constant);
            }
        }
        long room =
                LARGEST_GROWTH * sources.stream().mapToLong(Array::getLength).sum();
        if (!depth.isConstant()
                || !columns.isConstant()
                || !depth.times(columns).isAtMost(Size.of(room))
                || !depth.times(columns.plus(WIDEST_PANEL)).isAtMost(Size.of(LARGEST_OPERAND))) {
            return null;
        }
        return packed.computeIfAbsent(new Key(step.compiled(), sources), key -> step.packRight(buffers));
    }

    private static boolean isFixed(Index index, ContractionKernel kernel) {
        return index.isStatic() && !index.hasLeaf(kernel.batch()::contains);
    }
}
