package dev.weft.cpu.internal;

import dev.weft.cpu.internal.launch.ContractionLaunch;
import dev.weft.cpu.internal.launch.Multiplier;
import dev.weft.cpu.internal.launch.PackedOperand;
import dev.weft.cpu.internal.launch.ProductSize;
import dev.weft.internal.exec.BoundStep;
import dev.weft.internal.exec.PreparedStep;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A compiled contraction, with its right operand packed if that is constant. */
record ContractionStep(
        ContractionKernel kernel,
        KernelCompiler.Compiled compiled,
        KernelCompiler compiler,
        CpuOptions options,
        @Nullable PackedOperand packed)
        implements PreparedStep {
    static ContractionStep of(ContractionKernel kernel, KernelCompiler compiler, CpuOptions options) {
        return new ContractionStep(kernel, compiler.compile(kernel), compiler, options, null);
    }

    /** Returns the step for a launch with these constant buffers. */
    ContractionStep with(Map<Integer, Object> constants, ConstantPacking packing) {
        return new ContractionStep(kernel, compiled, compiler, options, packing.pack(this, constants));
    }

    Multiplier multiplier(long columns) {
        return compiler.multiplier(kernel.accumulator(), columns);
    }

    @Override
    public BoundStep bind(long[] arguments) {
        ToLongFunction<String> sizes = Kernel.sizes(arguments);
        ProductSize size = new ProductSize(
                Var.count(kernel.batch()).evaluate(sizes),
                kernel.m().extent().evaluate(sizes),
                kernel.n().extent().evaluate(sizes),
                kernel.k().extent().evaluate(sizes));
        int threads = options.threadsFor(compiled.workload().total(sizes));
        return new ContractionLaunch(compiled.workers(), arguments, threads, multiplier(size.columns()), size, packed);
    }

    @Override
    public boolean readsConstant(int position) {
        List<Expr> roots = new ArrayList<>(List.of(kernel.left()));
        kernel.stores().forEach(store -> roots.addAll(store.dependencies()));
        return packed == null
                || Expr.postOrder(roots).stream()
                        .anyMatch(expr -> expr.form() instanceof Form.Load load
                                && load.buffer().slot() == position);
    }
}
