package dev.weft.io;

import dev.weft.Graph;
import dev.weft.SharedConstant;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Op;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.Json;
import dev.weft.internal.io.SafetensorsCodec;
import dev.weft.internal.io.WeightKeeper;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The weights of a model in one or more safetensors files, each read only when it is asked for. It keeps no file open,
 * and is thread-safe.
 *
 * <p>A missing, damaged or oversized file throws {@link InvalidInputException}.
 */
public final class SafetensorsWeights {
    private static final int COMPARED_AT_ONCE = 1 << 18;

    private record Place(Path file, SafetensorsCodec.Header header, SafetensorsCodec.Slot slot) {}

    private final Map<String, Place> places = new LinkedHashMap<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final Map<String, Op.Constant> constants = new HashMap<>();
    private final WeightKeeper keeper = new WeightKeeper();
    private final List<Path> files;

    private SafetensorsWeights(List<Path> files) {
        this.files = List.copyOf(files);
    }

    /** Reads the headers of a checkpoint: a safetensors file, an index of shards, or the folder that holds either. */
    public static SafetensorsWeights open(Path checkpoint) throws IOException {
        Path file = Files.isDirectory(checkpoint) ? mainFileIn(checkpoint) : checkpoint;
        if (!file.toString().endsWith(".json")) {
            return open(List.of(file));
        }
        List<Path> shards =
                ByteSource.read(
                        file,
                        source -> Json.parse(source.stream().readAllBytes(), "the index")
                                .get("weight_map")
                                .members()
                                .values()
                                .stream()
                                .map(shard -> file.resolveSibling(shard.asString()))
                                .distinct()
                                .toList());
        return open(shards);
    }

    private static Path mainFileIn(Path folder) throws IOException {
        List<Path> all;
        try (Stream<Path> files = Files.list(folder)) {
            all = files.filter(file -> !file.getFileName().toString().startsWith("."))
                    .toList();
        }
        Path usual = folder.resolve("model.safetensors");
        if (all.contains(usual)) {
            return usual;
        }
        for (String ending : List.of(".safetensors.index.json", ".safetensors")) {
            List<Path> found = all.stream()
                    .filter(file -> file.toString().endsWith(ending))
                    .toList();
            if (found.size() == 1) {
                return found.get(0);
            }
        }
        throw new InvalidInputException(
                folder + " has neither one safetensors file nor one index of shards. Name the file to read.");
    }

    /** Reads the headers of a model's files, no two of which may hold the same name. */
    public static SafetensorsWeights open(List<Path> files) throws IOException {
        SafetensorsWeights weights = new SafetensorsWeights(files);
        for (Path file : files) {
            SafetensorsCodec.Header header = ByteSource.read(file, SafetensorsCodec::readHeader);
            weights.metadata.putAll(header.metadata());
            for (SafetensorsCodec.Slot slot : header.slots()) {
                Place other = weights.places.put(slot.name(), new Place(file, header, slot));
                if (other != null) {
                    throw new InvalidInputException(file + " and " + other.file() + " both hold '" + slot.name()
                            + "', so they are not the shards of one model");
                }
            }
        }
        return weights;
    }

    /** Returns the names of the weights, in the order of the files and their headers. */
    public Set<String> names() {
        return Collections.unmodifiableSet(places.keySet());
    }

    /** Returns the free text of the headers, which may be empty. */
    public Map<String, String> metadata() {
        return Collections.unmodifiableMap(metadata);
    }

    /** Returns the element type of a weight, without reading it. */
    public DType dtype(String name) {
        return place(name).slot().dtype();
    }

    /** Returns the shape of a weight, without reading it. */
    public long[] shape(String name) {
        return place(name).slot().shape().clone();
    }

    /** Reads a weight into a new array. */
    public NdArray read(String name) throws IOException {
        Place place = place(name);
        return ByteSource.read(place.file(), source -> SafetensorsCodec.readOne(source, place.header(), place.slot()));
    }

    /** Tells whether two weights have the same type, shape and bytes. Neither is in memory whole for that. */
    public boolean areIdentical(String name, String otherName) throws IOException {
        if (dtype(name) != dtype(otherName) || !Arrays.equals(shape(name), shape(otherName))) {
            return false;
        }
        long bytes = place(name).slot().end() - place(name).slot().begin();
        byte[] part = new byte[COMPARED_AT_ONCE];
        byte[] otherPart = new byte[COMPARED_AT_ONCE];
        try (DataInputStream in = bytesOf(place(name));
                DataInputStream other = bytesOf(place(otherName))) {
            for (long done = 0; done < bytes; done += COMPARED_AT_ONCE) {
                int count = (int) Math.min(COMPARED_AT_ONCE, bytes - done);
                in.readFully(part, 0, count);
                other.readFully(otherPart, 0, count);
                if (!Arrays.equals(part, 0, count, otherPart, 0, count)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Rounds a weight of floats to a block format as it reads it, so that the floats are never in memory whole. */
    public QuantisedArray quantise(String name, BlockFormat format) throws IOException {
        Place place = place(name);
        SafetensorsCodec.Slot slot = place.slot();
        try (FileChannel channel = FileChannel.open(place.file())) {
            return QuantisedArray.quantise(
                    format, slot.dtype(), channel, place.header().bytes() + slot.begin(), slot.shape());
        }
    }

    /**
     * Records a weight as a constant of a graph. Unlike {@link Graph#constant} this makes no copy: the weight is read
     * on its first use, and all graphs and their programs share it.
     */
    public Tensor constant(Graph graph, String name) throws IOException {
        return constant(name).in(graph);
    }

    /** Returns a weight for any graph to record. It is read once. */
    public synchronized SharedConstant constant(String name) throws IOException {
        Op.Constant constant = constants.get(name);
        if (constant == null) {
            constant = keeper.keep(read(name));
            constant.data().setName(name);
            constants.put(name, constant);
        }
        return SharedConstant.of(constant);
    }

    private static DataInputStream bytesOf(Place place) throws IOException {
        long start = place.header().bytes() + place.slot().begin();
        return new DataInputStream(
                Channels.newInputStream(FileChannel.open(place.file()).position(start)));
    }

    private Place place(String name) {
        Place place = places.get(name);
        if (place == null) {
            throw new InvalidInputException("there is no weight named '" + name + "' in " + files);
        }
        return place;
    }
}
