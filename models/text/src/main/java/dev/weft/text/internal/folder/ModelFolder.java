package dev.weft.text.internal.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of a model, in a folder of the user's or in the hub's cache. Each refusal says how to get what is missing. */
public final class ModelFolder {
    private static final byte[] LFS_POINTER = "version https://git-lfs".getBytes(US_ASCII);

    private final Path path;
    private final @Nullable String hubName;

    private ModelFolder(Path path, @Nullable String hubName) {
        this.path = path;
        this.hubName = hubName;
    }

    /** Opens a folder or, if there is none, the model of that name in the hub's cache. */
    public static ModelFolder open(Path model) throws IOException {
        return open(model, HubCache.of(System.getenv()));
    }

    static ModelFolder open(Path model, HubCache cache) throws IOException {
        if (Files.isDirectory(model)) {
            return new ModelFolder(HubCache.mainSnapshot(model).orElse(model), null);
        }
        if (Files.exists(model)) {
            throw new InvalidInputException(model + " is a file. Give the model's folder, which holds config.json.");
        }
        String name = HubCache.nameOf(model).orElseThrow(() -> new InvalidInputException(model + ": no such folder"));
        Path snapshot = cache.find(name)
                .orElseThrow(() -> new InvalidInputException(name + " is neither a folder nor a model in the cache "
                        + cache.root() + ". Weft opens no connection, so download it first: hf download " + name));
        return new ModelFolder(snapshot, name);
    }

    public Path path() {
        return path;
    }

    /** Tells whether a file is there. Names are relative to the folder, as {@code 1_Pooling/config.json} is. */
    public boolean has(String name) {
        return Files.isRegularFile(path.resolve(name));
    }

    /** Returns a part of the model that is laid out like a whole one. Its name is empty or ends in a slash. */
    public ModelFolder subfolder(String name) {
        return name.isEmpty() ? this : new ModelFolder(path.resolve(name), null);
    }

    /** Finds a file of an export, here or under {@code onnx}: the one with the usual name, or the only one that ends so. */
    public Optional<String> find(String usualName, String ending) throws IOException {
        List<String> candidates = new ArrayList<>();
        for (String place : List.of("", "onnx/")) {
            if (has(place + usualName)) {
                return Optional.of(place + usualName);
            }
            if (Files.isDirectory(path.resolve(place))) {
                try (Stream<Path> files = Files.list(path.resolve(place))) {
                    files.map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith(ending) && !name.startsWith("."))
                            .forEach(name -> candidates.add(place + name));
                }
            }
        }
        return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
    }

    /** Returns a file that must be there. */
    public Path file(String name) throws IOException {
        Path file = path.resolve(name);
        if (!Files.isRegularFile(file)) {
            throw missing(name);
        }
        if (!Files.isReadable(file)) {
            throw new InvalidInputException(file + ": no permission to read it");
        }
        try (InputStream in = Files.newInputStream(file)) {
            if (Arrays.equals(in.readNBytes(LFS_POINTER.length), LFS_POINTER)) {
                throw new InvalidInputException(file + " is only a pointer of Git LFS. Fetch the file: git lfs pull");
            }
        }
        return file;
    }

    /** Returns the refusal for a file that is not there. */
    public InvalidInputException missing(String name) {
        String wayOut;
        if (Files.isSymbolicLink(path.resolve(name))) {
            wayOut = "It is a link to a file that is gone. Copy a model out of the hub's cache with: cp -rL";
        } else if (hubName != null) {
            wayOut = "If the model has that file, download it: hf download " + hubName + " " + name;
        } else {
            wayOut = "Download the whole model into the folder: hf download NAME --local-dir " + path;
        }
        return new InvalidInputException(this + " has no " + name + ". " + wayOut);
    }

    /** Returns a reader's refusal of a file, with the way to a whole copy. */
    public InvalidInputException damaged(InvalidInputException refusal) {
        String wayOut = hubName == null ? "." : ": hf download " + hubName + " --force-download";
        return new InvalidInputException(refusal.getMessage() + ". Download the file again" + wayOut, refusal);
    }

    /** Reads {@code config.json}. */
    public Config config() throws IOException {
        return config("config.json");
    }

    /** Reads a JSON file that must be there. */
    public Config config(String name) throws IOException {
        Path file = file(name);
        try {
            return Config.read(file);
        } catch (InvalidInputException e) {
            throw damaged(e);
        }
    }

    /** Reads a JSON file if the folder lists it. A link to nowhere is refused, as its settings would be lost. */
    public Optional<Config> optionalConfig(String name) throws IOException {
        return has(name) || Files.isSymbolicLink(path.resolve(name)) ? Optional.of(config(name)) : Optional.empty();
    }

    /** Reads the headers of the model's safetensors files. */
    public ModelWeights weights() throws IOException {
        return ModelWeights.open(this, "");
    }

    /** Reads the headers of the safetensors files in a subfolder, whose name is empty or ends in a slash. */
    public ModelWeights weights(String subfolder) throws IOException {
        return ModelWeights.open(this, subfolder);
    }

    /** Returns the model as the user named it. */
    @Override
    public String toString() {
        return hubName != null ? hubName : path.toString();
    }
}
