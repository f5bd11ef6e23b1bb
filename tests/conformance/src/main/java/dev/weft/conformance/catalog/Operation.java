package dev.weft.conformance.catalog;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.util.function.Function;

/**
 * One way to use an operation.
 *
 * @param name the method's name, followed by a colon and a qualifier where it has several entries
 */
public record Operation(String family, String name, Function<Operands, Tensor> recipe) {
    /** Returns the name without its qualifier. */
    public String method() {
        return name.replaceFirst(":.*", "");
    }

    /** Tells whether the DSL records the operation for this type. */
    public boolean supports(DType type) {
        Graph graph = new Graph();
        Operands.Source inputs = request -> graph.input("x" + request.ordinal(), request.type(), request.lengths());
        try {
            graph.output("y", recipe.apply(new Operands(graph, type, 0, Operands.SMALLEST, inputs)));
            return true;
        } catch (InvalidInputException refused) {
            return false;
        }
    }
}
