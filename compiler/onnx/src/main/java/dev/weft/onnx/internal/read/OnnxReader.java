package dev.weft.onnx.internal.read;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.io.ByteSource;
import dev.weft.onnx.internal.model.OnnxModel;
import dev.weft.onnx.internal.model.Weight;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one ONNX file in two steps, so that a model can be refused before its weights take any memory. */
public final class OnnxReader {
    private final WeightLoader weights;
    private final Wire wire;

    /**
     * Prepares to read a stream, which stays the caller's to close.
     *
     * @param file the regular file that the stream reads from its start, if there is one
     */
    public OnnxReader(InputStream stream, @Nullable Path file) throws IOException {
        long length = file == null ? Wire.UNKNOWN_LENGTH : Files.size(file);
        if (length > Integer.MAX_VALUE) {
            throw new InvalidInputException("an ONNX file holds at most 2 GB, and this one has " + length
                    + " bytes. Export the model with external data.");
        }
        this.weights = new WeightLoader(file);
        this.wire = new Wire(stream, (int) length);
    }

    /** Reads a file that holds one {@code TensorProto}. */
    public static Weight readTensor(Path file) throws IOException {
        return ByteSource.read(file, source -> {
            OnnxReader reader = new OnnxReader(source.stream(), source.file().orElse(null));
            Weight tensor = new TensorParser(reader.wire, reader.weights).tensor();
            if (tensor.unsupportedType().isPresent()) {
                throw new UnsupportedModelException(
                        "unsupported: " + tensor.unsupportedType().get());
            }
            reader.loadWeights(Set.of(tensor));
            return tensor;
        });
    }

    /** Parses the model, whose weights have no values until {@link #loadWeights}. */
    public OnnxModel parseModel() throws IOException {
        return new ModelParser(wire, weights).model();
    }

    /** Gives these weights their values. The others take no memory. */
    public void loadWeights(Set<Weight> wanted) throws IOException {
        weights.load(wanted);
    }

    /** Gives these weights their values for one piece of work. A failure to read is an {@link UncheckedIOException}. */
    public <T> T whileLoaded(Set<Weight> wanted, Supplier<T> work) {
        try {
            weights.load(wanted);
            return work.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            weights.unload(wanted);
        }
    }

    /** Returns the external files that the parsed model names. */
    public Set<Path> dataFiles() {
        return weights.dataFiles();
    }
}
