package dev.weft.internal.schedule;

import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.size.Size;
import java.util.List;

/**
 * One launch.
 *
 * @param kernel steps of the same structure share one object
 * @param summary what was fused, in words that are safe inside a comment of generated source
 * @param buffers the value for each of the kernel's slots
 * @param sizes the value for each of the kernel's size arguments, over the graph's dynamic dimensions
 * @param nodes the nodes that the kernel computes, views included, operands first
 * @param once whether its results depend on constants alone, so that it can run at compile time
 */
public record Step(Kernel kernel, String summary, List<Value> buffers, List<Size> sizes, List<Node> nodes, boolean once)
        implements Work {
    @Override
    public List<Value> reads() {
        return values(kernel.reads());
    }

    @Override
    public List<Value> writes() {
        return values(kernel.writes());
    }

    private List<Value> values(List<Buffer> slots) {
        return slots.stream().map(buffer -> buffers.get(buffer.slot())).toList();
    }
}
