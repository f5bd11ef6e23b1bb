package dev.weft.text.internal.decoder;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.QuantisedArray;
import java.io.IOException;
import java.util.List;

/** A weight that is still in its file. A matrix has a row for each of its outputs, however the file holds it. */
sealed interface StoredWeight {
    /** Returns the name that the file has for it. */
    String name();

    List<Long> shape();

    /** Returns the bytes that it takes once it is loaded. */
    long bytes();

    /** A weight that is loaded as floats. */
    non-sealed interface Floats extends StoredWeight {
        /** Reads it as an f32 tensor of a graph, which stays as narrow in memory as it is in the file. */
        Tensor record(Graph graph) throws IOException;

        QuantisedArray quantise(BlockFormat format) throws IOException;
    }

    /** A weight that is loaded in a block format. */
    non-sealed interface Blocks extends StoredWeight {
        QuantisedArray read() throws IOException;
    }
}
