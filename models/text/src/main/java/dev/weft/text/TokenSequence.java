package dev.weft.text;

import dev.weft.KeyValueCache;
import dev.weft.error.BadRequestException;
import dev.weft.text.internal.decoder.Decoder;
import dev.weft.text.internal.generation.TokenSampler;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Tokens that a language model has read, with their cached keys and values. It is the level beneath {@link
 * LanguageModel#generate}, for scoring text or choosing tokens in a way of your own. One thread at a time may use it.
 *
 * <p>An interrupt ends a call with a {@link CancellationException}. After any failure the sequence holds the tokens that
 * {@link #size} counts, and stays usable.
 */
public final class TokenSequence implements AutoCloseable {
    /** Scoring keeps a row of logits for each token of a run, and a row may take a megabyte. */
    private static final int LOGITS_AT_ONCE = 8 << 20;

    private static final int USUAL_ANSWER = 128;

    private final Decoder decoder;
    private final int capacity;
    private final KeyValueCache cache;
    private final float[] logits;
    private int[] ids = {};
    private int size;
    private boolean hasLogits;

    TokenSequence(Decoder decoder, int capacity) {
        this.decoder = decoder;
        this.capacity = capacity;
        this.cache = decoder.cacheLayout().newCache();
        this.logits = new float[decoder.sizes().vocabulary()];
    }

    /** Returns the number of tokens. */
    public int size() {
        return size;
    }

    /** Returns the memory that the cache takes, which grows with the tokens. */
    public long cacheBytes() {
        return cache.bytes();
    }

    /** Makes room for so many tokens in all, or for the whole context if that is less, so that the cache need not grow in steps. */
    public void reserve(long tokens) {
        cache.reserve(Math.min(tokens, capacity));
    }

    /** Reads more tokens. Many at once cost far less than as many calls. */
    public void append(int... tokens) {
        append(tokens, () -> false);
    }

    /** Reads more tokens, and returns the natural logarithm of the probability that the model gave to each. */
    public double[] appendAndScore(int... tokens) {
        check(tokens);
        makeRoom(tokens.length);
        double[] scores = new double[tokens.length];
        int atOnce = Math.max(1, Math.min(Decoder.TOKENS_AT_ONCE, LOGITS_AT_ONCE / logits.length));
        for (int done = 0; done < tokens.length; done += atOnce) {
            int[] part = Arrays.copyOfRange(tokens, done, Math.min(tokens.length, done + atOnce));
            scores[done] = logProbability(currentLogits(), 0, part[0]);
            float[] rows = new float[part.length * logits.length];
            run(part, rows);
            for (int i = 1; i < part.length; i++) {
                scores[done + i] = logProbability(rows, (i - 1) * logits.length, part[i]);
            }
            System.arraycopy(rows, rows.length - logits.length, logits, 0, logits.length);
            hasLogits = true;
        }
        return scores;
    }

    /** Returns a new array with the logit of each token that might come next. */
    public float[] logits() {
        return currentLogits().clone();
    }

    /** Returns the token that is likeliest to come next. */
    public int likeliest() {
        return TokenSampler.likeliest(currentLogits());
    }

    /** Forgets all but the first tokens, at no cost. */
    public void truncate(int count) {
        if (count < 0 || count > size) {
            throw new BadRequestException("truncate: a sequence of " + size + " tokens cannot keep " + count);
        }
        hasLogits &= count == size;
        size = count;
    }

    /** Forgets the tokens and frees the cache. On the CPU this is optional, as the garbage collector does the same. */
    @Override
    public void close() {
        truncate(0);
        cache.close();
    }

    /** Reads tokens in parts, and throws {@link CancellationException} before one if the condition holds. */
    void append(int[] tokens, BooleanSupplier cancelled) {
        check(tokens);
        makeRoom(tokens.length);
        // Even parts, since a few tokens left over would cost a whole pass over the weights.
        int parts = (tokens.length + Decoder.TOKENS_AT_ONCE - 1) / Decoder.TOKENS_AT_ONCE;
        for (int done = 0; parts > 0; parts--) {
            if (cancelled.getAsBoolean() || Thread.currentThread().isInterrupted()) {
                throw new CancellationException("cancelled after " + size + " tokens");
            }
            int end = done + (tokens.length - done) / parts;
            run(Arrays.copyOfRange(tokens, done, end), logits);
            hasLogits = true;
            done = end;
        }
    }

    /** Keeps the tokens that a prompt begins with, but never all of the prompt, and returns how many they are. */
    int keepCommonStart(int[] prompt) {
        int common = Math.min(size, prompt.length - 1);
        int difference = Arrays.mismatch(ids, 0, common, prompt, 0, common);
        truncate(difference < 0 ? common : difference);
        return size;
    }

    /** Returns the logits in the sequence's own array, which the caller may overwrite. */
    float[] takeLogits() {
        float[] current = currentLogits();
        hasLogits = false;
        return current;
    }

    /** Grows the cache once for a whole prompt and the start of its answer, since each growth leaves a copy to collect. */
    private void makeRoom(int count) {
        if (size + count > cache.capacity()) {
            reserve((long) size + count + USUAL_ANSWER);
        }
    }

    private float[] currentLogits() {
        if (size == 0) {
            throw new BadRequestException("an empty sequence predicts nothing. Append its first token first.");
        }
        if (!hasLogits) {
            int last = --size;
            try {
                append(ids[last]);
            } finally {
                size = last + 1;
            }
        }
        return logits;
    }

    private void run(int[] tokens, float[] rows) {
        hasLogits = false;
        if (ids.length < size + tokens.length) {
            ids = Arrays.copyOf(ids, 2 * size + tokens.length);
        }
        decoder.run(cache, size, tokens, rows);
        System.arraycopy(tokens, 0, ids, size, tokens.length);
        size += tokens.length;
    }

    private void check(int[] tokens) {
        if (tokens.length > capacity - size) {
            throw new BadRequestException("append: " + tokens.length + " more tokens after " + size
                    + " exceed the model's context of " + capacity);
        }
        for (int token : tokens) {
            if (token < 0 || token >= logits.length) {
                throw new BadRequestException(
                        "append: there is no token " + token + " in the model's vocabulary of " + logits.length);
            }
        }
    }

    private double logProbability(float[] rows, int start, int token) {
        double largest = Double.NEGATIVE_INFINITY;
        for (int i = start; i < start + logits.length; i++) {
            largest = Math.max(largest, rows[i]);
        }
        double sum = 0;
        for (int i = start; i < start + logits.length; i++) {
            sum += Math.exp(rows[i] - largest);
        }
        return rows[start + token] - largest - Math.log(sum);
    }
}
