package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.kernel.RoutineKernel;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Turns a routine's node into a step, whose kernel is in canonical form like any other. */
final class RoutineSteps {
    private RoutineSteps() {}

    /** Assembles the step, taking its kernel from {@code distinct} if an earlier step has the same one. */
    static Step assemble(Node node, boolean once, Map<String, Kernel> distinct) {
        List<Size> arguments = new ArrayList<>();
        Kernel canonical = new RoutineKernel(
                        node.op(Op.Routine.class),
                        Lists.map(node.operands(), Node::type),
                        Lists.map(node.results(), Node::type))
                .withSizes(size -> size.isConstant() ? size : argument(size, arguments));
        List<Value> buffers = Stream.concat(node.operands().stream(), node.results().stream())
                .map(Value::flat)
                .toList();
        Kernel kernel = distinct.computeIfAbsent(KernelPrinter.print(canonical), key -> canonical);
        return new Step(kernel, GraphPrinter.label(node), buffers, List.copyOf(arguments), List.of(node), once);
    }

    private static Size argument(Size size, List<Size> arguments) {
        if (!arguments.contains(size)) {
            arguments.add(size);
        }
        return Size.symbol(Kernel.sizeName(arguments.indexOf(size)));
    }
}
