package dev.weft.internal.reference;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.size.Size;
import java.util.Map;

/** What a run knows beside its inputs: the value of each dynamic dimension, and the seed and step of random words. */
public record Environment(Map<String, Long> dimensions, long seed, long step) {
    /** Binds no dimension, with seed and step 0. */
    public static final Environment EMPTY = new Environment(Map.of(), 0, 0);

    public Environment {
        dimensions = Map.copyOf(dimensions);
    }

    public Environment withDimensions(Map<String, Long> bound) {
        return new Environment(bound, seed, step);
    }

    public Environment withRandom(long newSeed, long newStep) {
        return new Environment(dimensions, newSeed, newStep);
    }

    /** Returns the value of a dynamic dimension. */
    public long dimension(String name) {
        Long value = dimensions.get(name);
        if (value == null) {
            throw new InvalidInputException("no input gives the size of dimension '" + name + "'. Bind it explicitly.");
        }
        return value;
    }

    long evaluate(Size size) {
        return size.evaluate(this::dimension);
    }
}
