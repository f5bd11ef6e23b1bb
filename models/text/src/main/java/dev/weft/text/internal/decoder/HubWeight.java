package dev.weft.text.internal.decoder;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.text.internal.folder.ModelWeights;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A weight in a folder's safetensors.
 *
 * @param transposed whether the file has a row for each input, as GPT-2's does
 * @param offset what the model adds to each stored value, as Gemma does to the gains of its norms
 */
record HubWeight(ModelWeights files, String name, boolean transposed, float offset) implements StoredWeight.Floats {
    @Override
    public List<Long> shape() {
        List<Long> shape =
                new ArrayList<>(Arrays.stream(files.shape(name)).boxed().toList());
        if (transposed) {
            Collections.reverse(shape);
        }
        return shape;
    }

    @Override
    public long bytes() {
        return Arrays.stream(files.shape(name)).reduce(files.dtype(name).bytes(), Math::multiplyExact);
    }

    @Override
    public Tensor record(Graph graph) throws IOException {
        Tensor stored = files.constant(name, files.shape(name)).in(graph).cast(DType.F32);
        return transposed ? stored.transpose() : offset == 0 ? stored : stored.add(offset);
    }

    @Override
    public QuantisedArray quantise(BlockFormat format) throws IOException {
        return transposed ? QuantisedArray.quantise(format, transpose(files.read(name))) : files.quantise(name, format);
    }

    private static NdArray transpose(NdArray matrix) {
        float[] values = matrix.toFloatArray();
        int rows = (int) matrix.dim(0);
        int columns = (int) matrix.dim(1);
        float[] turned = new float[values.length];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                turned[column * rows + row] = values[row * columns + column];
            }
        }
        return NdArray.of(turned, columns, rows);
    }
}
