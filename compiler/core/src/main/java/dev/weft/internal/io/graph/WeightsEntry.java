package dev.weft.internal.io.graph;

import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockPacker;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.GgufBlocks;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.graph.Op;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.SafetensorsCodec;
import dev.weft.internal.io.Text;
import dev.weft.internal.io.WeightKeeper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The weights of a {@code .weft} file, as safetensors. What that format has no type for goes in as one that it has, and the metadata
 * says what it is: c128 as pairs of f64, and block-quantised rows as GGUF's bytes, or as their streams if GGUF lacks the scheme.
 */
final class WeightsEntry {
    private WeightsEntry() {}

    static void write(OutputStream out, Map<String, Op.Constant> weights) throws IOException {
        Map<String, SafetensorsCodec.Pending> stored = new LinkedHashMap<>();
        Map<String, String> types = new HashMap<>();
        weights.forEach((name, tensor) -> {
            long[] shape = tensor.type().evaluate(any -> 0);
            PackedBlocks blocks = tensor.data().blocks();
            if (blocks != null) {
                BlockScheme scheme = blocks.layout().scheme();
                shape[shape.length - 1] = shape[shape.length - 1] / scheme.groupLength() * scheme.groupBytes();
                stored.put(name, pending(DType.U8, shape, () -> bytesOf(blocks)));
                types.put(name, scheme.name());
            } else if (tensor.type().dtype() == DType.C128) {
                long[] pairs = Arrays.copyOf(shape, shape.length + 1);
                pairs[shape.length] = 2;
                stored.put(name, pending(DType.F64, pairs, tensor.data()::read));
                types.put(name, DType.C128.toString());
            } else {
                stored.put(name, pending(tensor.type().dtype(), shape, tensor.data()::read));
            }
        });
        SafetensorsCodec.writePending(out, stored, types);
    }

    static Map<String, Op.Constant> read(ByteSource source) throws IOException {
        WeightKeeper keeper = new WeightKeeper();
        SafetensorsCodec.SlotReader<Op.Constant> reader = (slot, types) -> {
            String type = types.get(slot.name());
            if (type == null) {
                return keeper.keep(SafetensorsCodec.readNext(source, slot));
            }
            return type.equals(DType.C128.toString())
                    ? joinPairs(SafetensorsCodec.readNext(source, slot))
                    : readBlocks(source, slot, type);
        };
        return new LinkedHashMap<>(SafetensorsCodec.read(source, reader).arrays());
    }

    private static SafetensorsCodec.Pending pending(DType dtype, long[] shape, Supplier<Object> elements) {
        return new SafetensorsCodec.Pending(dtype, shape, () -> NdArray.of(dtype, elements.get(), shape));
    }

    private static Op.Constant joinPairs(NdArray pairs) {
        return new Op.Constant(NdArray.of(
                DType.C128, pairs.data(), Arrays.copyOf(pairs.shape(), Math.max(0, pairs.rank() - 1))));
    }

    private static Op.Constant readBlocks(ByteSource source, SafetensorsCodec.Slot slot, String type)
            throws IOException {
        String what = "the array " + Text.quote(slot.name());
        Optional<BlockFormat> format = Stream.of(BlockFormat.values())
                .filter(known -> known.name().equals(type))
                .findAny();
        BlockScheme scheme = format.map(known -> GgufBlocks.of(known).scheme())
                .or(() -> BlockScheme.linearNamed(type))
                .orElseThrow(() -> new InvalidInputException(what + " has the unknown type " + Text.quote(type)));
        long[] shape = slot.shape().clone();
        int last = shape.length - 1;
        if (slot.dtype() != DType.U8 || last < 0 || shape[last] % scheme.groupBytes() != 0) {
            throw new InvalidInputException(what + " is " + slot.dtype() + Arrays.toString(shape) + ", but the rows of "
                    + type + " are u8, in blocks of " + scheme.groupBytes());
        }
        shape[last] = shape[last] / scheme.groupBytes() * scheme.groupLength();
        InputStream bytes = source.take(slot.end() - slot.begin(), what);
        return format.isPresent()
                ? new Op.Constant(QuantisedArray.read(format.get(), bytes, shape))
                : readStreams(scheme, bytes, shape, what);
    }

    private static Op.Constant readStreams(BlockScheme scheme, InputStream bytes, long[] shape, String what)
            throws IOException {
        long depth = shape[shape.length - 1];
        double count = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
        if (count == 0 || !BlockLayout.fits(scheme, count, depth)) {
            throw new InvalidInputException(what + " cannot have the shape " + Arrays.toString(shape));
        }
        BlockLayout layout = BlockLayout.of(scheme, (int) ((long) count / depth), (int) depth);
        try {
            return new Op.Constant(BlockPacker.packStreams(layout, BlockPacker.OrderedSource.of(bytes, what)), shape);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static byte[] bytesOf(PackedBlocks blocks) {
        return GgufBlocks.formatOf(blocks.layout().scheme())
                .map(format -> GgufBlocks.of(format).unpack(blocks))
                .orElseGet(blocks::streams);
    }
}
