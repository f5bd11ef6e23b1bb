package dev.weft.text.internal.decoder;

import dev.weft.array.BlockFormat;
import dev.weft.array.QuantisedArray;
import java.io.IOException;
import java.util.List;

/** A matrix of floats that is quantised as it is read. */
record QuantisedOnLoad(StoredWeight.Floats original, BlockFormat format) implements StoredWeight.Blocks {
    /**
     * Returns a weight as it is to be loaded under a format. The tables of embeddings and logits, whose errors cost the
     * most, keep at least six bits. Rows that do not divide into the format's blocks take Q8_0, or else stay as they are.
     */
    static StoredWeight of(String name, StoredWeight weight, BlockFormat wanted) {
        if (!(weight instanceof Floats floats) || weight.shape().size() != 2 || name.startsWith("position_embd")) {
            return weight;
        }
        boolean table = !name.startsWith("blk.");
        for (BlockFormat format :
                List.of(table && wanted != BlockFormat.Q8_0 ? BlockFormat.Q6_K : wanted, BlockFormat.Q8_0)) {
            if (weight.shape().get(1) % format.blockLength() == 0) {
                return new QuantisedOnLoad(floats, format);
            }
        }
        return weight;
    }

    @Override
    public String name() {
        return original.name();
    }

    @Override
    public List<Long> shape() {
        return original.shape();
    }

    @Override
    public long bytes() {
        return shape().get(0) * shape().get(1) / format.blockLength() * format.blockBytes();
    }

    @Override
    public QuantisedArray read() throws IOException {
        return original.quantise(format);
    }
}
