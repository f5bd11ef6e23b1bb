package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.IndexCheck;
import java.util.List;

/** Lets a graph fail its own run. */
public final class Faults {
    private Faults() {}

    /**
     * Makes each run throw a {@code BadRequestException}, and change no state, unless an integer scalar is 0.
     *
     * @param operation begins the message
     * @param messages say what the codes from 1 up mean
     */
    public static void raise(AbstractTensor<?> code, String operation, List<String> messages) {
        if (!code.dtype().isInteger() || code.rank() > 0) {
            throw new InvalidInputException("Faults.raise: the code must be an integer scalar, not " + code);
        }
        Graph graph = code.graph();
        graph.builder().addCheck(IndexCheck.ofFaults(graph.nodeOf("Faults.raise", code), operation, messages));
    }
}
