package dev.weft.text.internal.schema;

import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.schema.GrammarAutomaton.GrammarState;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Steers one answer, so that it is a value of a grammar and ends within the tokens that are left. It is for one thread.
 */
public final class JsonConstraint {
    private static final int MAX_MASKS = 256;

    private final TokenBytes vocabulary;
    private final Set<Integer> endTokens;
    private final GrammarAutomaton automaton = new GrammarAutomaton();
    private final Map<Set<Remainder>, long[]> masks = new HashMap<>();
    private final Map<Set<Remainder>, Integer> closers = new HashMap<>();
    private GrammarState state;
    private boolean started;
    private boolean cutShort;

    /** Starts an answer. The tokens that end one are allowed only after a whole value. */
    public JsonConstraint(ByteRule grammar, TokenBytes vocabulary, Set<Integer> endTokens) {
        this.vocabulary = vocabulary;
        this.endTokens = endTokens;
        this.state = automaton.start(grammar);
    }

    /**
     * Sets the logits of the tokens that do not fit to minus infinity, and has the sampler choose among the others. If its
     * choice would leave too few tokens to finish the value, a token that closes the value is taken instead.
     *
     * @param tokensLeft how many tokens the answer may still have, this one included
     * @throws BadRequestException if the first call leaves too few tokens for any value
     */
    public int next(float[] logits, int tokensLeft, ToIntFunction<float[]> sampler) {
        if (!started && !canFinish(state, tokensLeft, logits.length)) {
            throw new BadRequestException("the schema's shortest value has " + state.shortest
                    + " bytes, which do not fit in " + tokensLeft + " tokens. Allow more tokens.");
        }
        started = true;
        mask(logits);
        int id = sampler.applyAsInt(logits);
        if (!canFinish(after(state, id), tokensLeft - 1, logits.length)) {
            cutShort = true;
            id = closer(state, logits.length);
        }
        state = automaton.trimmedTo(after(state, id));
        return id;
    }

    /** Returns whether the value is whole and nothing can follow it. A number may go on, so an end token follows that. */
    public boolean isFinished() {
        return !state.canGoOn();
    }

    /** Returns whether the model wanted more tokens than there were. */
    public boolean wasCutShort() {
        return cutShort;
    }

    private GrammarState after(GrammarState before, int id) {
        return endTokens.contains(id) ? before : Objects.requireNonNull(before.after(vocabulary.of(id)));
    }

    private void mask(float[] logits) {
        if (masks.size() == MAX_MASKS) {
            masks.clear();
            closers.clear();
        }
        long[] mask = masks.computeIfAbsent(
                state.readings,
                key -> usable(vocabulary.followers(state), state, logits.length).toLongArray());
        int covered = Math.min(logits.length, mask.length * Long.SIZE);
        for (int from = 0; from < covered; from += Long.SIZE) {
            long banned = ~mask[from / Long.SIZE];
            int to = Math.min(from + Long.SIZE, covered);
            if (banned == -1) {
                Arrays.fill(logits, from, to, Float.NEGATIVE_INFINITY);
                continue;
            }
            for (; banned != 0 && from + Long.numberOfTrailingZeros(banned) < to; banned &= banned - 1) {
                logits[from + Long.numberOfTrailingZeros(banned)] = Float.NEGATIVE_INFINITY;
            }
        }
        Arrays.fill(logits, covered, logits.length, Float.NEGATIVE_INFINITY);
    }

    /** Settles the end tokens, and drops the tokens that the model has no logit for. */
    private BitSet usable(BitSet tokens, GrammarState at, int logits) {
        endTokens.forEach(id -> tokens.set(id, at.isWhole()));
        tokens.clear(logits, Math.max(logits, tokens.length()));
        if (tokens.isEmpty()) {
            throw new InvalidInputException("the model's vocabulary has no token that can go on under this schema");
        }
        return tokens;
    }

    private boolean canFinish(GrammarState from, int tokens, int logits) {
        GrammarState at = from;
        // A token has at least one byte, so this loop runs only near the end.
        for (int left = tokens; at.shortest > left; left--) {
            if (left <= 0) {
                return false;
            }
            at = after(at, closer(at, logits));
        }
        return true;
    }

    /** Returns the longest token on a shortest way to the end. */
    private int closer(GrammarState at, int logits) {
        return closers.computeIfAbsent(
                at.readings,
                key -> usable(vocabulary.closers(at), at, logits).stream()
                        .reduce((best, id) ->
                                at.isWhole() || vocabulary.of(id).length <= vocabulary.of(best).length ? best : id)
                        .orElseThrow());
    }
}
