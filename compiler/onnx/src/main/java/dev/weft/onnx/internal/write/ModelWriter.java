package dev.weft.onnx.internal.write;

import static dev.weft.onnx.internal.write.ModelEncoder.PRODUCER;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.io.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a model as one file or, if that would be too long for protobuf, with its weights in a second. */
public final class ModelWriter {
    /** Protobuf's readers take no longer message. */
    public static final long LONGEST_MESSAGE = Integer.MAX_VALUE;

    /** Shape inference reads small tensors, and only from the model itself. */
    private static final int LARGEST_KEPT_INSIDE = 1024;

    /** Weights that start on a page can be mapped into memory. */
    private static final int PAGE = 4096;

    private static final String VERSION_TAG = "\b";

    /** After the version's tag and value, and the producer's tag and length. */
    private static final int PRODUCER_AT = 4;

    private ModelWriter() {}

    /** Returns where the weights of a large model go. */
    public static Path dataFile(Path model) {
        return model.resolveSibling(model.getFileName() + ".data");
    }

    /** Tells whether a file begins as a model does, with its version, but does not go on to name Weft as its producer. */
    public static boolean isForeignModel(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(PRODUCER_AT + PRODUCER.length()), StandardCharsets.ISO_8859_1);
            return start.startsWith(VERSION_TAG) && !start.startsWith(PRODUCER, PRODUCER_AT);
        }
    }

    public static void write(OutputStream out, OnnxBlock main) throws IOException {
        ProtoMessage model = new ModelEncoder(main).encode(Map.of());
        if (model.length() > LONGEST_MESSAGE) {
            throw new UnsupportedModelException(
                    "cannot export to ONNX: a model over 2 GB needs a second file for its weights. Save it to a path.");
        }
        model.writeTo(out);
    }

    /**
     * Returns the files that it wrote, the model first.
     *
     * @param longestMessage the bytes beyond which the weights go to a file of their own
     */
    public static List<Path> write(Path file, OnnxBlock main, long longestMessage) throws IOException {
        ModelEncoder encoder = new ModelEncoder(main);
        ProtoMessage whole = encoder.encode(Map.of());
        if (whole.length() <= longestMessage) {
            AtomicFile.write(file, whole::writeTo);
            return List.of(file);
        }
        Path data = dataFile(file);
        Map<StoredTensor, ModelEncoder.Place> places = new LinkedHashMap<>();
        long end = 0;
        for (StoredTensor weight : Lists.filter(encoder.initialisers(), each -> each.bytes() > LARGEST_KEPT_INSIDE)) {
            long offset = (end + PAGE - 1) / PAGE * PAGE;
            places.put(weight, new ModelEncoder.Place(String.valueOf(data.getFileName()), offset));
            end = offset + weight.bytes();
        }
        ProtoMessage model = encoder.encode(places);
        if (model.length() > longestMessage) {
            throw new UnsupportedModelException(
                    "cannot export to ONNX: even without its weights the graph passes ONNX's limit of 2 GB");
        }
        // Nested, so that neither file replaces an older one until both have been written.
        AtomicFile.write(file, out -> {
            model.writeTo(out);
            out.flush();
            AtomicFile.write(data, weights -> writeWeights(weights, places));
        });
        return List.of(file, data);
    }

    private static void writeWeights(OutputStream out, Map<StoredTensor, ModelEncoder.Place> places)
            throws IOException {
        long end = 0;
        for (Map.Entry<StoredTensor, ModelEncoder.Place> entry : places.entrySet()) {
            long offset = entry.getValue().offset();
            out.write(new byte[(int) (offset - end)]);
            entry.getKey().contents().writeTo(out);
            end = offset + entry.getKey().bytes();
        }
    }
}
