package dev.weft.onnx.internal.write;

import dev.weft.internal.collect.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The main graph or a subgraph. Its statements may read initialisers, and the edges of the blocks around it. */
public record OnnxBlock(List<Port> inputs, List<OnnxStatement> statements, List<Port> outputs) {
    /** Returns the block without the statements that neither an output nor one of the further edges needs. */
    public OnnxBlock pruned(Collection<Edge> kept) {
        Set<Edge> needed = new HashSet<>(kept);
        outputs.forEach(output -> needed.add(output.edge()));
        List<OnnxStatement> live = new ArrayList<>();
        for (int i = statements.size() - 1; i >= 0; i--) {
            OnnxStatement statement = statements.get(i);
            if (Lists.any(statement.outputs(), needed::contains)) {
                live.add(statement);
                needed.addAll(statement.inputs());
                statement.blocks().forEach(block -> block.visit(inner -> needed.addAll(inner.inputs())));
            }
        }
        Collections.reverse(live);
        return new OnnxBlock(inputs, live, outputs);
    }

    /** Visits every statement in order, those of subgraphs included. */
    public void visit(Consumer<OnnxStatement> visitor) {
        for (OnnxStatement statement : statements) {
            statement.blocks().forEach(block -> block.visit(visitor));
            visitor.accept(statement);
        }
    }
}
