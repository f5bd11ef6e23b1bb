package dev.weft.internal.kernel;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Prints a kernel in full. Two scheduled kernels with the same text are the same kernel, so the text is a cache key. */
public final class KernelPrinter {
    private KernelPrinter() {}

    public static String print(Kernel kernel) {
        StringBuilder text = new StringBuilder().append(kernel.shape());
        for (var nest : kernel.nests()) {
            text.append(" (");
            nest.forEach(loop -> text.append(' ').append(loop).append('<').append(loop.extent()));
            text.append(" )");
        }
        if (kernel instanceof ScatterKernel scatter) {
            text.append(' ').append(scatter.combiner());
        }
        if (kernel instanceof AttentionKernel attention) {
            text.append(' ').append(attention.options());
        }
        if (kernel instanceof ConvolutionKernel convolution) {
            text.append(' ').append(convolution.stencil());
        }
        if (kernel instanceof ChainKernel chain) {
            text.append(' ').append(chain.combiner());
        }
        if (kernel instanceof RoutineKernel routine) {
            text.append(" " + routine.op().routine() + routine.op().options() + " " + routine.operandTypes() + " to "
                    + routine.resultTypes());
        }
        if (kernel instanceof RowKernel row) {
            text.append(" row stores: ").append(row.rowStores().size());
        }
        for (Expr expr : kernel.expressions()) {
            text.append("\n  ").append(expr).append(':').append(expr.dtype()).append(" = ");
            text.append(describe(expr));
            expr.operands().forEach(operand -> text.append(' ').append(operand));
        }
        kernel.operands().forEach(operand -> text.append("\n  operand ").append(operand));
        kernel.stores().forEach(store -> text.append("\n  ").append(store));
        return text.append('\n').toString();
    }

    private static String describe(Expr expr) {
        return switch (expr.tag()) {
            case CONSTANT -> "0x" + Long.toHexString(expr.longValue());
            case LOAD -> {
                Form.Load load = expr.form(Form.Load.class);
                yield load.buffer() + "[" + load.index() + "]"
                        + (load.guards().isEmpty() ? "" : " if " + load.guards());
            }
            case POSITION -> expr.indices().get(0).toString();
            case HOLDS -> expr.indices().get(0) + " >= 0";
            case APPLY -> expr.form(Form.Apply.class).fn().toString();
            case CAST -> "cast";
            case BITCAST -> "bitcast";
            case REDUCE -> "reduce " + expr.form(Form.Reduce.class).combiner();
            case SCAN -> "scan " + expr.form(Form.Scan.class).combiner();
            case PRODUCT -> "product " + expr.form(Form.Product.class).number();
        };
    }

    /** Lists what the kernel does, each kind of operation once and with its count, as in {@code load x2}. */
    public static List<String> operations(Kernel kernel) {
        if (kernel instanceof RoutineKernel routine) {
            return List.of(routine.op().routine().toString());
        }
        Map<String, Integer> counts = new LinkedHashMap<>();
        kernel.expressions().forEach(expr -> {
            String label = switch (expr.tag()) {
                case APPLY -> expr.form(Form.Apply.class).fn().toString();
                case REDUCE -> "reduce " + expr.combiner();
                case SCAN -> "scan " + expr.combiner();
                case CAST -> "cast";
                case PRODUCT ->
                    switch (kernel.shape()) {
                        case ATTENTION -> "attention";
                        case CONVOLUTION -> "convolution";
                        default -> "matrix product";
                    };
                case LOAD -> expr.dependencies().isEmpty() ? "load" : "gather";
                case CONSTANT, POSITION, HOLDS, BITCAST -> "";
            };
            counts.merge(label, 1, Integer::sum);
        });
        counts.remove("");
        counts.put("store", kernel.stores().size());
        return counts.entrySet().stream()
                .map(entry -> entry.getKey() + (entry.getValue() > 1 ? " x" + entry.getValue() : ""))
                .toList();
    }
}
