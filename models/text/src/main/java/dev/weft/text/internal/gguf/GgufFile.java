package dev.weft.text.internal.gguf;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The header of a GGUF model: its metadata, and its tensors, each of which is known to lie within its file. */
public record GgufFile(Path path, Map<String, Object> metadata, Map<String, GgufTensor> tensors) {
    private static final int MAGIC = 0x46554747;
    private static final int MAX_ENTRIES = 1 << 16;
    private static final int MAX_RANK = 4;
    private static final int USUAL_ALIGNMENT = 32;
    private static final Pattern FIRST_PART = Pattern.compile("(.*)-00001-of-(\\d{5})\\.gguf");

    /** Later parts, the encoders of images that are published beside a model, and the hidden files of macOS. */
    private static final Pattern NO_BEGINNING = Pattern.compile(".*-(?!00001)\\d{5}-of-\\d{5}\\.gguf|mmproj.*|\\..*");

    public static boolean isNamed(Path path) {
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".gguf") && !Files.isDirectory(path);
    }

    /** Returns the GGUF model of a folder, if it has one, and refuses to choose among several. */
    public static Optional<Path> findIn(ModelFolder folder) throws IOException {
        try (Stream<Path> files = Files.list(folder.path())) {
            List<Path> models = files.filter(GgufFile::beginsAModel).sorted().toList();
            if (models.size() > 1) {
                throw new InvalidInputException(
                        folder + " holds several GGUF files. Give the path of one of " + models);
            }
            return models.stream().findFirst();
        }
    }

    /** Tells by its name whether a file is a whole model or the first part of one. */
    private static boolean beginsAModel(Path path) {
        return isNamed(path)
                && !NO_BEGINNING.matcher(String.valueOf(path.getFileName())).matches();
    }

    /** Reads the header of a file, and those of the others if it is the first part of a split model. */
    public static GgufFile open(Path path) throws IOException {
        GgufFile first = read(path);
        int parts = first.settings().get("split.count").asInt(1);
        if (parts <= 1) {
            return first;
        }
        Matcher name = FIRST_PART.matcher(String.valueOf(path.getFileName()));
        if (!name.matches() || Integer.parseInt(name.group(2)) != parts) {
            throw new InvalidInputException(path + " is one of " + parts
                    + " parts of a model. Give the first, under a name that ends in -00001-of-" + numbered(parts));
        }
        Map<String, GgufTensor> tensors = new LinkedHashMap<>(first.tensors);
        for (int part = 2; part <= parts; part++) {
            String other = String.format(Locale.ROOT, "%s-%05d-of-%s", name.group(1), part, numbered(parts));
            tensors.putAll(read(path.resolveSibling(other)).tensors);
        }
        return new GgufFile(path, first.metadata, tensors);
    }

    /** Returns the metadata behind getters that refuse a value of the wrong type by its key. */
    public Config settings() {
        return Config.of(path, metadata);
    }

    private static String numbered(int part) {
        return String.format(Locale.ROOT, "%05d.gguf", part);
    }

    private static GgufFile read(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            throw new InvalidInputException(path + ": no such file");
        }
        try (FileChannel channel = FileChannel.open(path)) {
            HeaderReader header = new HeaderReader(channel, path.toString());
            checkSignature(header, path);
            int tensorCount = readCount(header, "tensors");
            Map<String, Object> metadata = new LinkedHashMap<>();
            for (int left = readCount(header, "metadata entries"); left > 0; left--) {
                String key = header.readName();
                if (metadata.put(key, header.readValue(key)) != null) {
                    throw header.damaged("it has the key '" + key + "' twice");
                }
            }
            List<GgufTensor> listed = new ArrayList<>();
            for (int i = 0; i < tensorCount; i++) {
                listed.add(readTensor(header, path));
            }
            int alignment = Config.of(path, metadata).get("general.alignment").asCount(USUAL_ALIGNMENT);
            return new GgufFile(path, metadata, place(listed, alignment, header));
        }
    }

    private static void checkSignature(HeaderReader header, Path path) throws IOException {
        if (header.fileSize() < Integer.BYTES || header.readInt() != MAGIC) {
            throw new InvalidInputException(
                    path + " is not a GGUF file: it does not begin with 'GGUF'. A web page, or a"
                            + " pointer of Git LFS, may have been saved in its place. For safetensors, give the model's folder.");
        }
        int version = header.readInt();
        if (version != 2 && version != 3) {
            String kind = (version & 0xffff) == 0 && version != 0 ? "big-endian" : "of version " + version;
            throw new UnsupportedModelException(
                    path + " is a GGUF file " + kind + ". Weft reads the little-endian versions 2 and 3.");
        }
    }

    private static int readCount(HeaderReader header, String things) throws IOException {
        long count = header.readLong();
        if (count < 0 || count > MAX_ENTRIES) {
            throw header.damaged(
                    "it claims " + Long.toUnsignedString(count) + " " + things + ", and the limit is " + MAX_ENTRIES);
        }
        return (int) count;
    }

    /** Reads a tensor's entry, whose position counts from the end of the header. */
    private static GgufTensor readTensor(HeaderReader header, Path path) throws IOException {
        String name = header.readName();
        int rank = header.readInt();
        if (rank < 1 || rank > MAX_RANK) {
            throw header.damaged("'" + name + "' has " + rank + " axes");
        }
        List<Long> shape = new ArrayList<>();
        double values = 1;
        for (int axis = 0; axis < rank; axis++) {
            shape.add(0, header.readLong());
            values *= (double) Math.max(shape.get(0), 0);
        }
        GgufType type = GgufType.of(header.readInt(), path + ": '" + name + "'");
        if (values == 0 || shape.get(rank - 1) % type.blockLength() != 0) {
            throw header.damaged("'" + name + "' has the shape " + shape + ", which is not made of whole blocks");
        }
        if (values > Integer.MAX_VALUE - 8) {
            throw new UnsupportedModelException(
                    path + ": '" + name + "' has the shape " + shape + ", and a tensor holds at most 2^31 - 9 values");
        }
        return new GgufTensor(name, type, List.copyOf(shape), path, header.readLong());
    }

    /** Tensors may not overlap, so a file cannot ask for more memory than its own size. */
    private static Map<String, GgufTensor> place(List<GgufTensor> listed, int alignment, HeaderReader header) {
        long start = (header.position() + alignment - 1L) / alignment * alignment;
        long end = 0;
        Map<String, GgufTensor> tensors = new LinkedHashMap<>();
        listed.sort(Comparator.comparingLong(GgufTensor::position));
        for (GgufTensor tensor : listed) {
            String name = tensor.name();
            if (tensor.position() < end || tensor.position() % alignment != 0) {
                throw header.damaged("'" + name + "' overlaps another tensor, or is not aligned");
            }
            if (tensor.position() > header.fileSize() - start - tensor.bytes()) {
                throw header.damaged("it ends within '" + name + "', after " + header.fileSize() + " bytes");
            }
            end = tensor.position() + tensor.bytes();
            var placed = new GgufTensor(name, tensor.type(), tensor.shape(), tensor.file(), start + tensor.position());
            if (tensors.put(name, placed) != null) {
                throw header.damaged("it has the tensor '" + name + "' twice");
            }
        }
        return tensors;
    }
}
