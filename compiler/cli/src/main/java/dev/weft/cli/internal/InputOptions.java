package dev.weft.cli.internal;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.ArrayFormat;
import dev.weft.internal.io.InputFiles;
import dev.weft.internal.io.csv.TableFormat;
import dev.weft.internal.plan.Signature;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where a run's inputs come from. */
final class InputOptions {
    @Option(
            names = "--input",
            paramLabel = "NAME=FILE",
            parameterConsumer = Assignments.class,
            description = "One input, from .npy, .npz, .safetensors, .csv or .tsv.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--inputs", paramLabel = "FILE", description = "Inputs by name, from .npz or .safetensors.")
    private List<Path> archives = new ArrayList<>();

    @Option(
            names = "--random-inputs",
            description = "Fill the inputs not given: floats from [0, 1), integers with 0 and 1.")
    private boolean random;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds random inputs and random operations. Default: 0.")
    private long seed;

    @Option(
            names = "--dim",
            paramLabel = "NAME=N",
            parameterConsumer = Assignments.class,
            description = "The size of a dynamic dimension.")
    private List<String> sizes = new ArrayList<>();

    @Mixin
    private TableOptions tables = new TableOptions();

    /** Returns the files that hold inputs. */
    List<Path> files(GraphOutline graph) {
        List<Path> paths = new ArrayList<>(archives);
        Assignments.parse("--input", files, graph.inputs().keySet()).values().forEach(file -> paths.add(Path.of(file)));
        return paths;
    }

    /** Returns every input, and the size of every dimension. */
    Inputs forRun(GraphOutline graph, Consumer<String> notices) throws IOException {
        return resolve(graph, graph.inputs().keySet(), random, notices);
    }

    /** Returns how to read the table that gives all the inputs. */
    TableFormat forTable() {
        if (!files.isEmpty() || !archives.isEmpty() || random || !sizes.isEmpty()) {
            throw new InvalidInputException(
                    "--table gives every input, so leave out --input, --inputs, --random-inputs and --dim");
        }
        return tables.format();
    }

    long seed() {
        return seed;
    }

    /** Returns the size of every dimension, and only such inputs as the compiler must see. */
    Inputs forCompilation(GraphOutline graph, Consumer<String> notices) throws IOException {
        return resolve(graph, graph.decidingInputs(), true, notices);
    }

    private Inputs resolve(GraphOutline declared, Set<String> needed, boolean assumeSizes, Consumer<String> notices)
            throws IOException {
        Map<String, NdArray> arrays = read(declared.acceptedInputs(), notices);
        for (String name : needed) {
            if (declared.isTextInput(name) && (!random || arrays.containsKey(name))) {
                throw new InvalidInputException(
                        "input '" + name + "' is text, which comes from weft run --table ROWS.csv");
            }
        }
        GraphOutline graph = declared.accepting(arrays);
        Map<String, TensorType> missing = new LinkedHashMap<>(graph.inputs());
        missing.keySet().removeIf(name -> arrays.containsKey(name) || !needed.contains(name));
        if (!missing.isEmpty() && !random) {
            throw new InvalidInputException("missing input " + describe(missing)
                    + ". Use --input NAME=FILE, --inputs FILE.npz or --random-inputs.");
        }
        Map<String, TensorType> given = new LinkedHashMap<>(graph.inputs());
        given.keySet().retainAll(arrays.keySet());
        Map<String, Long> dimensions =
                new TreeMap<>(new Signature(given, Map.of()).dimensions(arrays, statedSizes(graph.dimensions())));
        for (String name : graph.dimensions()) {
            if (dimensions.putIfAbsent(name, 1L) == null) {
                String wayOut = "--dim " + name + "=N";
                if (!assumeSizes) {
                    throw new InvalidInputException(
                            "no input decides the size of dimension '" + name + "'. Use " + wayOut + ".");
                }
                notices.accept("taking dimension '" + name + "' as 1; set it with " + wayOut);
            }
        }
        missing.forEach((name, type) -> {
            long[] shape = type.evaluate(Signature.lookup(dimensions));
            arrays.put(
                    name,
                    graph.isTextInput(name)
                            ? RandomInput.ofTexts(
                                    name, graph.hosted().orElseThrow().vocabulary(), shape, seed)
                            : RandomInput.of(name, type.dtype(), shape, seed));
        });
        return new Inputs(arrays, dimensions, seed);
    }

    private Map<String, NdArray> read(Map<String, TensorType> declared, Consumer<String> notices) throws IOException {
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        for (Map.Entry<String, String> file :
                Assignments.parse("--input", files, declared.keySet()).entrySet()) {
            String name = file.getKey();
            arrays.put(
                    name,
                    InputFiles.read(Path.of(file.getValue()), name, typeOf(name, declared), tables.format(), notices));
        }
        Set<String> archived = new HashSet<>();
        for (Path archive : archives) {
            ArrayFormat format = ArrayFormat.of(archive);
            if (!format.isArchive()) {
                throw new InvalidInputException(
                        archive + ": this format has no names. Use --input NAME=" + archive + ".");
            }
            format.read(archive).forEach((name, array) -> {
                if (!archived.add(name)) {
                    throw new InvalidInputException(archive + ": input '" + name + "' is in an earlier archive too");
                }
                arrays.computeIfAbsent(
                        name,
                        key -> InputFiles.convert(
                                key, array, typeOf(key, declared).dtype(), notices));
            });
        }
        return arrays;
    }

    private Map<String, Long> statedSizes(Set<String> dimensions) {
        Map<String, Long> stated = new HashMap<>();
        Assignments.parse("--dim", sizes, dimensions).forEach((name, size) -> {
            if (!dimensions.contains(name)) {
                throw new InvalidInputException("unknown dimension '" + name + "'. The graph has "
                        + (dimensions.isEmpty() ? "no dynamic ones" : String.join(", ", dimensions)) + ".");
            }
            if (!size.matches("\\d{1,18}")) {
                throw new InvalidInputException(
                        "--dim " + name + ": '" + size + "' is not a size. Use a whole number from 0.");
            }
            stated.put(name, Long.parseLong(size));
        });
        return stated;
    }

    private static TensorType typeOf(String name, Map<String, TensorType> declared) {
        TensorType type = declared.get(name);
        if (type == null) {
            throw new InvalidInputException("unknown input '" + name + "'. The graph takes "
                    + (declared.isEmpty() ? "none" : describe(declared)) + ".");
        }
        return type;
    }

    private static String describe(Map<String, TensorType> inputs) {
        return inputs.entrySet().stream()
                .map(input -> "'" + input.getKey() + "' " + input.getValue())
                .collect(Collectors.joining(", "));
    }
}
