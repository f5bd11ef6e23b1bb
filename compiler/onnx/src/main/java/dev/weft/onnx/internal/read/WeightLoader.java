package dev.weft.onnx.internal.read;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Op;
import dev.weft.internal.io.HeapBudget;
import dev.weft.internal.io.WeightKeeper;
import dev.weft.onnx.internal.model.Weight;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects where each weight lies, in the model's file or beside it, and reads them once all are known to fit. */
final class WeightLoader {
    private final @Nullable Path model;
    private final @Nullable ExternalFiles externalFiles;
    private final WeightKeeper keeper = new WeightKeeper();
    private final List<Region> regions = new ArrayList<>();

    private record Region(Weight weight, TensorHeader header, Path file, long offset) {}

    /** Takes the model's file, or null for a stream. */
    WeightLoader(@Nullable Path model) {
        this.model = model;
        this.externalFiles = model == null ? null : new ExternalFiles(model);
    }

    boolean canRevisitModel() {
        return model != null;
    }

    /** Takes a value that was read along with the model. */
    void supply(Weight weight, NdArray value) {
        weight.load(keeper.keep(value));
    }

    void deferInternal(Weight weight, TensorHeader header, long offset) {
        regions.add(new Region(weight, header, Objects.requireNonNull(model), offset));
    }

    void deferExternal(Weight weight, TensorHeader header, Map<String, String> place) throws IOException {
        String location = place.getOrDefault("location", "");
        String subject = header + " lies in the external file '" + location + "'";
        if (externalFiles == null) {
            throw new InvalidInputException(subject + ", which a stream cannot reach. Load the model by its path.");
        }
        Path file = externalFiles.find(location, subject);
        long offset = number(header, place.getOrDefault("offset", "0"));
        if (place.containsKey("length")) {
            header.requireBytes(number(header, place.get("length")));
        }
        if (header.bytes() > Files.size(file) - offset) {
            throw new InvalidInputException(header + " takes " + header.bytes() + " bytes from offset " + offset
                    + " of " + file + ", which has only " + Files.size(file) + ". Is that file truncated?");
        }
        regions.add(new Region(weight, header, file, offset));
    }

    Set<Path> dataFiles() {
        return externalFiles == null ? Set.of() : externalFiles.all();
    }

    void load(Set<Weight> wanted) throws IOException {
        List<Region> chosen = new ArrayList<>();
        long bytes = 0;
        for (Region region : regions) {
            if (wanted.contains(region.weight())) {
                chosen.add(region);
                bytes += region.header().bytes();
            }
        }
        List<Op.Constant> values = HeapBudget.spend(bytes, "loading the weights", () -> read(chosen));
        for (int i = 0; i < chosen.size(); i++) {
            chosen.get(i).weight().load(values.get(i));
        }
    }

    /** Lets go of those that can be read again. */
    void unload(Set<Weight> unwanted) {
        regions.stream().map(Region::weight).filter(unwanted::contains).forEach(Weight::unload);
    }

    /** Reads the regions in order, and opens a file once for each run of them that it holds. */
    private List<Op.Constant> read(List<Region> chosen) throws IOException {
        List<Op.Constant> values = new ArrayList<>();
        ByteBuffer buffer = ByteBuffer.allocateDirect(TensorData.CHUNK_BYTES);
        while (values.size() < chosen.size()) {
            Path file = chosen.get(values.size()).file();
            try (FileChannel channel = FileChannel.open(file)) {
                for (int i = values.size();
                        i < chosen.size() && chosen.get(i).file().equals(file);
                        i++) {
                    TensorHeader header = chosen.get(i).header();
                    channel.position(chosen.get(i).offset());
                    values.add(keeper.keep(header.wrap(
                            TensorData.read(header.dtype(), header.bytes(), n -> fill(channel, buffer, n)))));
                }
            }
        }
        return values;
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
