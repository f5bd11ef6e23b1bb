package dev.weft.text.internal.decoder;

import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.text.internal.folder.Config;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** Rotary position embedding: each pair of a head's coordinates turns by the position times the pair's own frequency. */
final class Rotary {
    private final double base;
    private final double[] frequencies;
    private final double amplitude;

    private Rotary(double base, double[] frequencies, double amplitude) {
        this.base = base;
        this.frequencies = frequencies;
        this.amplitude = amplitude;
    }

    /** Returns frequencies that fall geometrically, from 1 to about one over the base. */
    static Rotary of(int headWidth, Config base, double usualBase) {
        double value = positive(base, usualBase);
        if (headWidth % 2 != 0) {
            throw base.invalid("cannot rotate heads of the odd width " + headWidth);
        }
        double[] frequencies = new double[headWidth / 2];
        Arrays.setAll(frequencies, pair -> Math.pow(value, -2.0 * pair / headWidth));
        return new Rotary(value, frequencies, 1);
    }

    static double positive(Config number, double fallback) {
        double value = number.asDouble(fallback);
        if (!(value > 0) || Double.isInfinite(value)) {
            throw number.invalid("must be a positive number, not " + value);
        }
        return value;
    }

    int pairs() {
        return frequencies.length;
    }

    /** Divides the frequency of each pair by a factor of its own. */
    Rotary slowedBy(IntToDoubleFunction factor) {
        double[] slowed = new double[pairs()];
        Arrays.setAll(slowed, pair -> frequencies[pair] / factor.applyAsDouble(pair));
        return new Rotary(base, slowed, amplitude);
    }

    /** Llama 3 slows the pairs that turn few times over the original context, and leaves those that turn often. */
    Rotary stretchedAsLlama3(double factor, int originalContext, double fewTurns, double manyTurns) {
        return blended(factor, pair -> {
            double turns = originalContext * frequencies[pair] / (2 * Math.PI);
            return (manyTurns - turns) / (manyTurns - fewTurns);
        });
    }

    /** YaRN does the same with a blend that is linear in the pair's number. */
    Rotary stretchedAsYarn(double factor, int originalContext, double fewTurns, double manyTurns) {
        double first = Math.max(Math.floor(pairThatTurns(manyTurns, originalContext)), 0);
        double last = Math.min(Math.ceil(pairThatTurns(fewTurns, originalContext)), 2 * pairs() - 1);
        return blended(factor, pair -> (pair - first) / (last == first ? 0.001 : last - first));
    }

    /** Returns the factor on queries and keys with which YaRN sharpens the attention over a stretched context. */
    static double yarnAmplitude(double factor) {
        return factor <= 1 ? 1 : 1 + 0.1 * Math.log(factor);
    }

    Rotary amplified(double factor) {
        return new Rotary(base, frequencies, amplitude * factor);
    }

    /**
     * Returns {@code [2, count, 2, pairs]}: for each position the factors on a coordinate itself, and then those on its
     * partner. Angles are rounded to f32, as they were in training.
     */
    NdArray factors(int firstPosition, int count) {
        int pairs = pairs();
        int partners = count * 2 * pairs;
        float[] factors = new float[2 * partners];
        for (int token = 0; token < count; token++) {
            for (int pair = 0; pair < pairs; pair++) {
                float angle = (float) (firstPosition + token) * (float) frequencies[pair];
                float cosine = (float) (amplitude * Math.cos(angle));
                float sine = (float) (amplitude * Math.sin(angle));
                int at = token * 2 * pairs + pair;
                factors[at] = cosine;
                factors[at + pairs] = cosine;
                factors[partners + at] = -sine;
                factors[partners + at + pairs] = sine;
            }
        }
        return NdArray.of(factors, 2, count, 2, pairs);
    }

    /** Records the same factors, for a row of positions. */
    Tensor factors(Tensor positions) {
        Tensor angles = positions
                .cast(DType.F32)
                .unsqueeze(1)
                .mul(positions.graph().constant(NdArray.of(frequencies, pairs()).cast(DType.F32)));
        Tensor cosines = angles.cos().mul(amplitude);
        Tensor sines = angles.sin().mul(amplitude);
        return Tensor.stack(0, Tensor.stack(1, cosines, cosines), Tensor.stack(1, sines.neg(), sines));
    }

    private double pairThatTurns(double turns, int context) {
        return pairs() * Math.log(context / (turns * 2 * Math.PI)) / Math.log(base);
    }

    private Rotary blended(double factor, IntToDoubleFunction slowedShare) {
        return slowedBy(pair -> {
            double share = Math.min(Math.max(slowedShare.applyAsDouble(pair), 0), 1);
            return 1 / (1 - share + share / factor);
        });
    }
}
