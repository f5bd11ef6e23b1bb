package dev.weft.onnx.internal.lower;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Guards;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ModelFailures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Settles the conditions on data that decide a rank, which cannot wait for a run. Each is given its likely outcome, and a guard has the
 * run check that. A run that finds otherwise has the model lowered again with what it has learnt.
 */
public final class Guesses {
    /** Bounds the time that it takes to refuse a model which no outcome mends. */
    private static final int MOST_ATTEMPTS = 16;

    private final Map<Size, Long> given;
    private final Predicate<Set<String>> areDeciding;

    /** The sizes that were given their likely value, in order. */
    private final Map<Size, Long> blind = new LinkedHashMap<>();

    private Guesses(Map<Size, Long> given, Predicate<Set<String>> areDeciding) {
        this.given = given;
        this.areDeciding = areDeciding;
    }

    /**
     * Returns the first lowering that succeeds. A model may be valid only for the unlikely outcome, as when it squeezes the place
     * of a maximum to a scalar, so a failure has the guesses before it reversed, the latest first.
     *
     * @param learnt holds the outcomes that a run has found
     * @param areDeciding tells whether a program can be compiled for the values of some inputs
     */
    public static IrGraph search(
            Map<Size, Long> learnt, Predicate<Set<String>> areDeciding, Function<Guesses, IrGraph> lowering) {
        Deque<Map<Size, Long>> untried = new ArrayDeque<>();
        InvalidInputException first = null;
        Map<Size, Long> outcomes = learnt;
        for (int attempt = 1; ; attempt++) {
            Guesses guesses = new Guesses(outcomes, areDeciding);
            try {
                return lowering.apply(guesses);
            } catch (InvalidInputException e) {
                first = first == null ? e : first;
                guesses.pushAlternatives(untried);
                if (!ModelFailures.isMisfit(e) || untried.isEmpty() || attempt == MOST_ATTEMPTS) {
                    throw first;
                }
            }
            outcomes = untried.pop();
        }
    }

    /** Tells whether compiling the model for its inputs' sizes and small values, which no run can prove wrong, would mend this. */
    public boolean areNeedlessFor(NotStaticException obstacle) {
        return areDeciding.test(obstacle.sources());
    }

    /** Returns the outcome of a size that is 0 or 1. The words are for a run that no other graph can serve. */
    public boolean outcome(Guards guards, Size truth, boolean likely, String question, String wayOut) {
        Long known = given.get(truth);
        long value = known != null ? known : blind.computeIfAbsent(truth, any -> likely ? 1L : 0L);
        guards.guess(
                truth,
                Size.of(value),
                question + " decides a rank, which must be the same in all rounds of a loop,"
                        + " and in all runs of a graph that calls the model. " + wayOut);
        return value != 0;
    }

    private void pushAlternatives(Deque<Map<Size, Long>> untried) {
        Map<Size, Long> outcomes = new HashMap<>(given);
        blind.forEach((truth, value) -> {
            outcomes.put(truth, 1 - value);
            untried.push(Map.copyOf(outcomes));
            outcomes.put(truth, value);
        });
    }
}
