package dev.weft.conformance.training;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.state.StateCell;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The recorded graphs are right before any pass has touched them. */
class InterpretedRecipeTest extends RecipeConformance {
    @Override
    protected Device device() {
        throw new UnsupportedOperationException("the interpreter is no device");
    }

    @Override
    protected UnaryOperator<Map<String, NdArray>> compile(Graph g) {
        IrGraph graph = (IrGraph) g.source();
        return inputs -> {
            Interpreter.Result result = Interpreter.run(graph, inputs, Environment.EMPTY);
            result.assignments().forEach((state, value) -> ((StateCell) state).set(value));
            return result.outputs();
        };
    }
}
