package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import java.util.List;

/** A {@link Control}, which the executor carries out itself, on operands and results that are stored whole. */
public record ControlStep(Node node) implements Work {
    @Override
    public List<Value> buffers() {
        return Lists.concat(reads(), writes());
    }

    @Override
    public List<Value> reads() {
        return Lists.map(node.operands(), Value::flat);
    }

    @Override
    public List<Value> writes() {
        return Lists.map(node.results(), Value::new);
    }
}
