package dev.weft.onnx.internal.read;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Memory;
import dev.weft.onnx.internal.model.Weight;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects where each weight lies, in the model's file or beside it, and reads them once all are known to fit. */
final class WeightLoader {
    private final @Nullable Path model;
    private final Map<Path, List<Region>> regions = new LinkedHashMap<>();
    private long totalBytes;

    private record Region(Weight weight, TensorHeader header, long offset) {}

    /** Takes the model's file, or null for a stream. */
    WeightLoader(@Nullable Path model) {
        this.model = model;
    }

    boolean canRevisitModel() {
        return model != null;
    }

    void deferInternal(Weight weight, TensorHeader header, long offset) {
        defer(Objects.requireNonNull(model), new Region(weight, header, offset));
    }

    void deferExternal(Weight weight, TensorHeader header, Map<String, String> place) throws IOException {
        Path file = resolve(header, place.getOrDefault("location", ""));
        long offset = number(header, place.getOrDefault("offset", "0"));
        if (place.containsKey("length")) {
            header.requireBytes(number(header, place.get("length")));
        }
        if (header.bytes() > Files.size(file) - offset) {
            throw new InvalidInputException(header + " takes " + header.bytes() + " bytes from offset " + offset
                    + " of " + file + ", which has only " + Files.size(file) + ". Is that file truncated?");
        }
        defer(file, new Region(weight, header, offset));
    }

    void loadAll() throws IOException {
        Memory.require(totalBytes, "loading the weights");
        ByteBuffer buffer = ByteBuffer.allocate(TensorData.CHUNK_BYTES);
        for (Map.Entry<Path, List<Region>> file : regions.entrySet()) {
            try (FileChannel channel = FileChannel.open(file.getKey())) {
                for (Region region : file.getValue()) {
                    TensorHeader header = region.header();
                    channel.position(region.offset());
                    Object storage = TensorData.read(header.dtype(), header.bytes(), n -> fill(channel, buffer, n));
                    region.weight().load(header.wrap(storage));
                }
            }
        }
    }

    private void defer(Path file, Region region) {
        totalBytes += region.header().bytes();
        regions.computeIfAbsent(file, key -> new ArrayList<>()).add(region);
    }

    /** Finds a data file, which must lie in the model's folder or below it even after links are followed. */
    private Path resolve(TensorHeader header, String location) throws IOException {
        String subject = header + " lies in the external file '" + location + "'";
        if (model == null) {
            throw new InvalidInputException(subject + ", which a stream cannot reach. Load the model by its path.");
        }
        Path folder = Objects.requireNonNull(model.toAbsolutePath().getParent()).toRealPath();
        Path file;
        try {
            file = folder.resolve(location).normalize();
        } catch (InvalidPathException e) {
            throw new InvalidInputException(subject + ", which is not a valid path", e);
        }
        if (file.startsWith(folder) && !Files.isRegularFile(file)) {
            throw new InvalidInputException(subject + ", which is missing from " + folder);
        }
        if (!file.startsWith(folder) || !file.toRealPath().startsWith(folder)) {
            throw new InvalidInputException(subject + ", which is outside the model's folder. Copy it there.");
        }
        return file;
    }

    private static long number(TensorHeader header, String text) {
        if (!text.matches("[0-9]{1,18}")) {
            throw new InvalidInputException(header + " has '" + text + "' as the offset or length of its data");
        }
        return Long.parseLong(text);
    }

    private static ByteBuffer fill(FileChannel channel, ByteBuffer buffer, int count) throws IOException {
        buffer.clear().limit(count);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new InvalidInputException("a file became shorter while its weights were read");
            }
        }
        return buffer.flip();
    }
}
