package dev.weft.onnx.internal.export;

import dev.weft.internal.graph.Node;
import java.util.List;
import java.util.Optional;

/**
 * A composition that ONNX has an operator for. Runtimes have fast kernels for those, and people who read a model look for them.
 *
 * <p>The nodes within it have been translated by the time that its last is met. Their statements are dropped if nothing else
 * needs them.
 */
record Idiom(Motif motif, Form form) {
    interface Form {
        /** Returns the node as an operator, or nothing if the operator does not cover this case. */
        Optional<Shaped> emit(Translator t, Node node, Match match);
    }

    /** Returns what the first idiom that fits makes of a node. */
    static Optional<Shaped> first(List<Idiom> idioms, Translator t, Node node) {
        for (Idiom idiom : idioms) {
            for (Match match : idiom.motif.matches(node, Match.EMPTY)) {
                Optional<Shaped> result = idiom.form.emit(t, node, match);
                if (result.isPresent()) {
                    return result;
                }
            }
        }
        return Optional.empty();
    }
}
