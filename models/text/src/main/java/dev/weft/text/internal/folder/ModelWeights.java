package dev.weft.text.internal.folder;

import dev.weft.SharedConstant;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.io.SafetensorsWeights;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A folder's weights by name, whether in one file or in shards. Each is read on its first use, and exists once for all
 * the graphs that record it.
 */
public final class ModelWeights {
    private static final String SINGLE_FILE = "model.safetensors";
    private static final String INDEX_OF_SHARDS = "model.safetensors.index.json";

    private final ModelFolder folder;
    private final SafetensorsWeights files;

    private ModelWeights(ModelFolder folder, SafetensorsWeights files) {
        this.folder = folder;
        this.files = files;
    }

    /** Tells whether a folder has safetensors in the subfolder, whose name is empty or ends in a slash. */
    public static boolean exist(ModelFolder folder, String subfolder) {
        return folder.has(subfolder + SINGLE_FILE) || folder.has(subfolder + INDEX_OF_SHARDS);
    }

    static ModelWeights open(ModelFolder folder, String subfolder) throws IOException {
        if (!exist(folder, subfolder) && folder.has(subfolder + "pytorch_model.bin")) {
            throw new UnsupportedModelException(folder + " has its weights only in " + subfolder
                    + "pytorch_model.bin, a pickle, which takes Python to read. Load the model there and save it again,"
                    + " which writes " + SINGLE_FILE + ".");
        }
        List<Path> paths = new ArrayList<>();
        for (String name : fileNames(folder, subfolder)) {
            paths.add(folder.file(subfolder + name));
        }
        try {
            return new ModelWeights(folder, SafetensorsWeights.open(paths));
        } catch (InvalidInputException e) {
            throw folder.damaged(e);
        }
    }

    private static Set<String> fileNames(ModelFolder folder, String subfolder) throws IOException {
        if (folder.has(subfolder + SINGLE_FILE) || !folder.has(subfolder + INDEX_OF_SHARDS)) {
            return Set.of(SINGLE_FILE);
        }
        Set<String> shards = new TreeSet<>();
        Config index = folder.config(subfolder + INDEX_OF_SHARDS);
        index.get("weight_map").members().values().forEach(shard -> shards.add(shard.asString()));
        return shards;
    }

    public Set<String> names() {
        return files.names();
    }

    public boolean has(String name) {
        return storedName(name).isPresent();
    }

    public long[] shape(String name) {
        return files.shape(require(name));
    }

    public DType dtype(String name) {
        return files.dtype(require(name));
    }

    public NdArray read(String name) throws IOException {
        return files.read(require(name));
    }

    public boolean areIdentical(String name, String otherName) throws IOException {
        return files.areIdentical(require(name), require(otherName));
    }

    public QuantisedArray quantise(String name, BlockFormat format) throws IOException {
        return files.quantise(require(name), format);
    }

    /** Returns a weight of this shape, in the type that its file has. One in f64 is rounded to f32. */
    public SharedConstant constant(String name, long... shape) {
        String stored = require(name);
        if (!Arrays.equals(files.shape(stored), shape)) {
            throw new InvalidInputException(folder + ": the weight '" + name + "' has the shape "
                    + Arrays.toString(files.shape(stored)) + ", but config.json implies " + Arrays.toString(shape)
                    + ". Take both files from the same model.");
        }
        if (!files.dtype(stored).isFloat()) {
            throw new UnsupportedModelException(folder + ": the weight '" + name + "' holds " + files.dtype(stored)
                    + ", so the model is quantised. Use its original, in f32, f16 or bf16.");
        }
        try {
            return files.dtype(stored) == DType.F64
                    ? SharedConstant.of(files.read(stored).cast(DType.F32))
                    : files.constant(stored);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String require(String name) {
        return storedName(name)
                .orElseThrow(() -> new InvalidInputException(folder + " has no weight '" + name
                        + "', which config.json implies. Take both files from the same model."));
    }

    /** Of weights that are tied, a file holds one. Its metadata may map the names of the others to that one. */
    private Optional<String> storedName(String name) {
        return files.names().contains(name)
                ? Optional.of(name)
                : Optional.ofNullable(files.metadata().get(name)).filter(files.names()::contains);
    }
}
