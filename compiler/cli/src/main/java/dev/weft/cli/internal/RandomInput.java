package dev.weft.cli.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.io.CheckedStore;
import dev.weft.internal.io.HeapBudget;
import java.util.List;
import java.util.SplittableRandom;

/** Makes up an input: floats uniform from 0 to 1, and other types 0 or 1, which suit both masks and indices. */
final class RandomInput {
    private RandomInput() {}

    /** The values depend on the seed and the name alone, so giving one input from a file does not change another. */
    static NdArray of(String name, DType dtype, long[] shape, long seed) {
        NdArray array = HeapBudget.allocate(dtype, shape, "the random input '" + name + "'");
        NdArray parts = NdArray.of(dtype.realType(), array.data(), array.size() * (dtype.isComplex() ? 2 : 1));
        SplittableRandom random = random(name, seed);
        CheckedStore store = new CheckedStore(parts);
        for (int i = 0; i < parts.size(); i++) {
            store.putRounded(i, parts.dtype().isFloat() ? random.nextFloat() : random.nextInt(2));
        }
        return array;
    }

    /** Draws from the texts that the model knows. */
    static NdArray ofTexts(String name, List<String> vocabulary, long[] shape, long seed) {
        long count = HeapBudget.allocate(DType.I32, shape, "the random input '" + name + "'")
                .size();
        return NdArray.of(
                random(name, seed)
                        .ints(count, 0, vocabulary.size())
                        .mapToObj(vocabulary::get)
                        .toArray(String[]::new),
                shape);
    }

    private static SplittableRandom random(String name, long seed) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + name.hashCode());
    }
}
