package dev.weft.text.internal.decoder;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.QuantisedArray;
import dev.weft.array.QuantisedArrays;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.gguf.GgufTensor;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A weight in a GGUF file. */
abstract class GgufWeight {
    final GgufTensor tensor;

    private GgufWeight(GgufTensor tensor) {
        this.tensor = tensor;
    }

    static Map<String, StoredWeight> all(GgufFile file) {
        Map<String, StoredWeight> weights = new LinkedHashMap<>();
        QuantisedArrays arrays = new QuantisedArrays();
        file.tensors()
                .forEach((name, tensor) -> weights.put(
                        name, tensor.type().blocks() == null ? new OfFloats(tensor) : new OfBlocks(tensor, arrays)));
        weights.remove(GgufSettings.FREQUENCY_FACTORS);
        return weights;
    }

    public String name() {
        return tensor.name();
    }

    public List<Long> shape() {
        return tensor.shape();
    }

    public long bytes() {
        return tensor.bytes();
    }

    private static final class OfFloats extends GgufWeight implements StoredWeight.Floats {
        OfFloats(GgufTensor tensor) {
            super(tensor);
        }

        @Override
        public Tensor record(Graph graph) throws IOException {
            return graph.constant(tensor.readFloats()).cast(DType.F32);
        }

        @Override
        public QuantisedArray quantise(BlockFormat format) throws IOException {
            return tensor.quantise(format);
        }
    }

    private static final class OfBlocks extends GgufWeight implements StoredWeight.Blocks {
        private final QuantisedArrays.Reservation room;

        OfBlocks(GgufTensor tensor, QuantisedArrays arrays) {
            super(tensor);
            this.room = tensor.reserveIn(arrays);
        }

        @Override
        public QuantisedArray read() throws IOException {
            return tensor.readBlocks(room);
        }
    }
}
