package dev.weft.internal.graph;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An operation of a {@link HostedGraph} that runs on the host.
 *
 * @param origin what to call the step in a message
 * @param settings plain data, as a file holds it: strings, booleans, {@code Long}s, {@code Double}s and lists of them
 * @param preparation computes the operands from the inputs and earlier results, unless they are among those
 */
public record HostStep(
        String origin,
        Operation operation,
        Map<String, Object> settings,
        Optional<GraphSource> preparation,
        List<String> operands,
        List<String> results) {
    public HostStep {
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    /** What a step computes. The classes in {@code internal.host} give the details, and name the settings. */
    public enum Operation {
        JOIN(2, 1),
        MATCH(1, 1),
        NORMALISE(1, 1),
        SPLIT(1, 2),
        TOKENISE(1, 1),
        COUNT_NGRAMS(1, 1),
        PARSE(1, 1),
        FORMAT(1, 1);

        public final int operandCount;
        public final int resultCount;

        Operation(int operandCount, int resultCount) {
            this.operandCount = operandCount;
            this.resultCount = resultCount;
        }
    }
}
