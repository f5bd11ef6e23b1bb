package dev.weft.conformance.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.io.Safetensors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What PyTorch computed in {@code tests/fixtures/training.py}. Arrays are named like paths. */
final class TorchFixture {
    private static final Map<String, NdArray> ARRAYS = read();

    private TorchFixture() {}

    /** Returns the arrays in a folder by their last names, with floats in the given type. */
    static Map<String, NdArray> folder(String folder, DType floats) {
        Map<String, NdArray> found = new TreeMap<>();
        ARRAYS.forEach((name, array) -> {
            if (name.startsWith(folder + "/")) {
                boolean converts = array.dtype().isFloat();
                found.put(
                        name.substring(folder.length() + 1),
                        converts ? NdArrays.ofDoubles(floats, array.toDoubleArray(), array.shape()) : array);
            }
        });
        assertThat(found).as(folder).isNotEmpty();
        return found;
    }

    static double[] values(String name) {
        return Objects.requireNonNull(ARRAYS.get(name), name).toDoubleArray();
    }

    private static Map<String, NdArray> read() {
        try (InputStream in = Objects.requireNonNull(TorchFixture.class.getResourceAsStream("pytorch.safetensors"))) {
            return Safetensors.read(in).arrays();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
