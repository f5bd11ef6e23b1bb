package dev.weft.io;

import dev.weft.array.NdArray;
import dev.weft.internal.io.ArrayFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Data files of any format, chosen by extension: {@code .npy}, {@code .npz}, {@code .safetensors}, {@code .csv} or {@code .tsv}. */
public final class ArrayFiles {
    private ArrayFiles() {}

    /**
     * Reads every array of a file. The one array of a {@code .npy} file or a table is named after the file, less the
     * extension, and a table is a matrix of {@code f64}.
     */
    public static Map<String, NdArray> read(Path path) throws IOException {
        return ArrayFormat.of(path).read(path);
    }

    /** Replaces a file atomically. A {@code .npy} file or a table takes exactly one array, and drops its name. */
    public static void write(Path path, Map<String, NdArray> arrays) throws IOException {
        ArrayFormat.of(path).write(path, arrays);
    }
}
