package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.StoredTensor;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;

/** Weights, each as narrow in the file as it is in Weft. */
final class WeightForms {
    private static final int NIBBLE = 4;

    /** One of the tensors of a block-quantised weight. */
    private record Piece(PackedBlocks blocks, String stem, String suffix) {
        String name() {
            return stem.isEmpty() ? "" : stem + suffix;
        }
    }

    private interface BlockProperty {
        float of(int row, int block);
    }

    private WeightForms() {}

    static Shaped of(Translator t, StateVariable weight) {
        // Constants of several shapes may share their elements.
        Object elements =
                weight instanceof InitialiserState stored ? stored.constant().data() : weight;
        if (elements instanceof ConstantData data && data.blocks() != null) {
            return dequantised(t.e, weight.name(), data.blocks());
        }
        TensorType type = weight.type();
        Edge edge =
                t.e.initialiser(elements, type.dtype(), () -> StoredTensor.of(weight.name(), type, weight::snapshot));
        return new Shaped(
                edge, Size.listOf(Objects.requireNonNull(edge.initialiser()).shape()));
    }

    /** Runtimes fold this arithmetic as they load the model, whereas they would run a DequantizeLinear in every call. */
    private static Shaped dequantised(OnnxEmitter e, String name, PackedBlocks blocks) {
        BlockLayout layout = blocks.layout();
        BlockScheme scheme = layout.scheme();
        long[] shape = {layout.rows(), layout.depth() / scheme.blockLength(), scheme.blockLength()};
        Piece piece = new Piece(blocks, name, "");
        Edge codes = e.cast(e.initialiser(piece, DType.I8, () -> codes(name, blocks, shape)), DType.F32);
        Edge centred = scheme.zero() == 0 ? codes : e.apply("Sub", codes, scheme.zero());
        if (scheme.hasShifts()) {
            centred = e.apply("Add", centred, perBlock(e, new Piece(blocks, name, ".shifts"), blocks::shift));
        }
        Edge values = e.apply("Mul", centred, perBlock(e, new Piece(blocks, name, ".scales"), blocks::scale));
        if (scheme.hasMinima()) {
            values = e.apply("Add", values, perBlock(e, new Piece(blocks, name, ".minima"), blocks::minimum));
        }
        return new Shaped(values, Size.listOf(shape));
    }

    private static StoredTensor codes(String name, PackedBlocks blocks, long[] shape) {
        BlockLayout layout = blocks.layout();
        int perByte = layout.scheme().codeBits() <= NIBBLE ? 2 : 1;
        long type = perByte == 2 ? ElementTypes.UINT4 : ElementTypes.codeOf(DType.I8);
        return new StoredTensor(name, type, shape, layout.length() / perByte, out -> {
            for (int row = 0; row < layout.rows(); row++) {
                byte[] line = new byte[layout.depth() / perByte];
                for (int i = 0; i < layout.depth(); i++) {
                    line[i / perByte] |= (byte) (blocks.code(row, i) << (i % perByte * NIBBLE));
                }
                out.write(line);
            }
        });
    }

    /** The numbers are f16 where the scheme has them so, and its blocks do not multiply them by factors. */
    private static Edge perBlock(OnnxEmitter e, Piece piece, BlockProperty property) {
        BlockLayout layout = piece.blocks().layout();
        BlockScheme scheme = layout.scheme();
        int perRow = layout.depth() / scheme.blockLength();
        boolean narrow = !scheme.hasFactors() && Math.max(scheme.scaleBits(), scheme.offsetBits()) == Short.SIZE;
        DType type = narrow ? DType.F16 : DType.F32;
        long[] shape = {layout.rows(), perRow, 1};
        Supplier<NdArray> values = () -> {
            double[] all = new double[layout.rows() * perRow];
            Arrays.setAll(all, i -> property.of(i / perRow, i % perRow));
            return NdArrays.ofDoubles(type, all, shape);
        };
        TensorType stored = new TensorType(type, Size.listOf(shape));
        return e.widen(e.initialiser(piece, type, () -> StoredTensor.of(piece.name(), stored, values)));
    }
}
