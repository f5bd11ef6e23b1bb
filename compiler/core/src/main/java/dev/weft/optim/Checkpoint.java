package dev.weft.optim;

import dev.weft.Program;
import dev.weft.State;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.Safetensors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores everything that a training step depends on: the model's states, the optimiser's, and the
 * program's random step. Training that resumes with the same data goes on to the same bits.
 *
 * <p>The file is a safetensors file. Another thread may train meanwhile: a checkpoint is saved from, and restored at,
 * one moment between two steps. Steps wait only while the values are copied, not for the file.
 */
public final class Checkpoint {
    private static final String RESERVED = "weft.";
    private static final String VERSION_KEY = RESERVED + "checkpoint";
    private static final String SEED_KEY = RESERVED + "seed";
    private static final String RANDOM_STEP_KEY = RESERVED + "random_step";
    private static final String VERSION = "1";

    private final List<Program> programs;
    private final Map<String, State<?>> states;

    /**
     * Describes a training job.
     *
     * @param model the model's states by name, as from {@code Layer.states()}
     * @param program the training step
     */
    public Checkpoint(Map<String, ? extends State<?>> model, Optimizer optimizer, Program program) {
        this(model, Map.of("", optimizer), List.of(program));
    }

    /**
     * Describes a job with several optimisers or several programs, such as that of a generator and a critic.
     *
     * @param optimizers by a name, which goes before those of their states
     * @param programs the training steps, in the same order whenever the job resumes
     */
    public Checkpoint(
            Map<String, ? extends State<?>> model, Map<String, Optimizer> optimizers, List<Program> programs) {
        this.programs = List.copyOf(programs);
        this.states = new TreeMap<>(model);
        for (int i = 0; i < programs.size(); i++) {
            if (states.put(key(RANDOM_STEP_KEY, i), programs.get(i).randomStepState()) != null) {
                throw new InvalidInputException(
                        "the model's state '" + key(RANDOM_STEP_KEY, i) + "' has a checkpoint's own name");
            }
        }
        optimizers.forEach((owner, optimizer) -> optimizer.states().forEach((own, state) -> {
            String name = owner.isEmpty() ? own : owner + "." + own;
            if (states.putIfAbsent(name, state) != null) {
                throw new InvalidInputException("the model's state '" + name + "' has a name of the optimiser's");
            }
        }));
    }

    /** Replaces a file atomically: if the process dies meanwhile, the last checkpoint stays whole. */
    public void save(Path path) throws IOException {
        save(path, Map.of());
    }

    /** As {@link #save(Path)}, with notes that {@link #restore} gives back, such as the position in the data. */
    public void save(Path path, Map<String, String> notes) throws IOException {
        Map<String, String> metadata = new TreeMap<>(notes);
        if (metadata.keySet().stream().anyMatch(key -> key.startsWith(RESERVED))) {
            throw new InvalidInputException("the key of a checkpoint's note cannot begin with '" + RESERVED + "'");
        }
        metadata.put(VERSION_KEY, VERSION);
        Map<String, NdArray> arrays = State.snapshotAll(states);
        for (int i = 0; i < programs.size(); i++) {
            NdArray randomStep = Objects.requireNonNull(arrays.remove(key(RANDOM_STEP_KEY, i)));
            metadata.put(key(RANDOM_STEP_KEY, i), Long.toString(randomStep.getLong(0)));
            metadata.put(key(SEED_KEY, i), Long.toString(programs.get(i).seed()));
        }
        Safetensors.write(path, arrays, metadata);
    }

    /** Takes every value from a file and returns its notes. A file that does not fit throws and changes nothing. */
    public Map<String, String> restore(Path path) throws IOException {
        Safetensors.Contents contents = Safetensors.read(path);
        Map<String, String> metadata = new TreeMap<>(contents.metadata());
        try {
            requireVersion(metadata.get(VERSION_KEY));
            requireSeeds(metadata);
            Map<String, NdArray> values = new HashMap<>(contents.arrays());
            for (int i = 0; i < programs.size(); i++) {
                values.put(key(RANDOM_STEP_KEY, i), NdArray.scalar(number(metadata, key(RANDOM_STEP_KEY, i))));
            }
            State.setAll(states, values);
        } catch (InvalidInputException e) {
            throw new InvalidInputException("cannot resume from " + path + ": " + e.getMessage(), e);
        }
        metadata.keySet().removeIf(key -> key.startsWith(RESERVED));
        return metadata;
    }

    private void requireSeeds(Map<String, String> metadata) {
        long saved = metadata.keySet().stream()
                .filter(key -> key.startsWith(SEED_KEY))
                .count();
        if (saved != programs.size()) {
            throw new InvalidInputException(
                    "it has the seeds of " + saved + " programs, but this job has " + programs.size());
        }
        for (int i = 0; i < programs.size(); i++) {
            long seed = number(metadata, key(SEED_KEY, i));
            if (seed != programs.get(i).seed()) {
                throw new InvalidInputException("it was saved with the seed " + seed + ", but the program has "
                        + programs.get(i).seed() + ". Compile with the same seed.");
            }
        }
    }

    /** Programs after the first have their position in their keys. */
    private static String key(String stem, int program) {
        return program == 0 ? stem : stem + "." + program;
    }

    private static void requireVersion(@Nullable String version) {
        if (version == null) {
            throw new InvalidInputException("it is not a checkpoint. Load plain weights with Layer.load.");
        }
        if (!version.equals(VERSION)) {
            throw new InvalidInputException("its format is not version " + VERSION + ". Use a newer Weft.");
        }
    }

    private static long number(Map<String, String> metadata, String key) {
        try {
            return Long.parseLong(metadata.getOrDefault(key, ""));
        } catch (NumberFormatException e) {
            throw new InvalidInputException("it is damaged: '" + key + "' is not a number", e);
        }
    }
}
