package dev.weft.text.internal.sentence;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;

/** Turns the token states of texts into their embeddings. It is thread-safe. */
public final class SentenceHead implements AutoCloseable {
    private final List<PoolingMode> modes;
    private final boolean poolsPrompt;
    private final int stateWidth;
    private final List<VectorStep> steps;
    private final int width;

    SentenceHead(List<PoolingMode> modes, boolean poolsPrompt, int stateWidth, List<VectorStep> steps, int width) {
        this.modes = modes;
        this.poolsPrompt = poolsPrompt;
        this.stateWidth = stateWidth;
        this.steps = steps;
        this.width = width;
    }

    /** Returns the length of an embedding. */
    public int width() {
        return width;
    }

    /** Embeds a batch of texts, each of which starts with so many tokens of a prompt. */
    public float[][] embed(float[][] states, int promptTokens) {
        float[][] vectors = new float[states.length][];
        Arrays.setAll(vectors, text -> pool(states[text], poolsPrompt ? 0 : promptTokens));
        for (VectorStep step : steps) {
            vectors = step.apply(vectors);
        }
        return vectors;
    }

    private float[] pool(float[] states, int from) {
        FloatBuffer joined = FloatBuffer.allocate(modes.size() * stateWidth);
        if (from * stateWidth < states.length) {
            modes.forEach(mode -> joined.put(mode.pool(states, stateWidth, from)));
        }
        return joined.array();
    }

    @Override
    public void close() {
        steps.forEach(VectorStep::close);
    }
}
