package dev.weft.onnx.internal.lower;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Draft;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.onnx.internal.model.ModelFailures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An operator needs a value at compile time, and that value is not known. */
public final class NotStaticException extends InvalidInputException {
    private static final long serialVersionUID = 1L;

    private final transient Set<String> sources;

    private NotStaticException(String message, Set<String> sources) {
        super(message);
        this.sources = sources;
    }

    public static NotStaticException of(String what, Node value) {
        Set<String> sources = inputsOf(value);
        String obstacle = sources.isEmpty()
                ? "cannot be worked out from constants and dimensions"
                : "depends on the data in " + sources;
        return new NotStaticException(what + " must be known at compile time, but " + obstacle, sources);
    }

    /** Returns a failure that constant sizes in place of the dynamic ones would mend. */
    public static NotStaticException ofSizes(String message) {
        return new NotStaticException(message, Set.of());
    }

    /** Tells whether a failure is one of these, or came of one. */
    public static boolean explains(InvalidInputException failure) {
        return failure instanceof NotStaticException
                || ModelFailures.cause(failure, NotStaticException.class).isPresent();
    }

    /** Returns the graph's inputs from which the value is computed, which are none if it follows from sizes or a loop's round. */
    public Set<String> sources() {
        return sources;
    }

    private static Set<String> inputsOf(Node value) {
        Set<String> inputs = new LinkedHashSet<>();
        for (Node node : IrGraph.ancestors(List.of(value))) {
            if (node.op() instanceof Op.Input input && !input.name().equals(Draft.PARAMETER)) {
                inputs.add(input.name());
            }
        }
        return inputs;
    }
}
