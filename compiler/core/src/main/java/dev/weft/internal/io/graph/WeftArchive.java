package dev.weft.internal.io.graph;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.io.AtomicFile;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.Json;
import dev.weft.internal.io.JsonValue;
import dev.weft.internal.io.ZipReader;
import dev.weft.internal.io.ZipWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A {@code .weft} file: a zip of the graph's description and its weights. */
public final class WeftArchive {
    /** Goes up whenever an older reader would misread a file. */
    private static final int VERSION = 2;

    private static final String FORMAT = "weft";
    private static final String HOST = "host";
    private static final String GRAPH = "graph.json";
    private static final String WEIGHTS = "weights.safetensors";

    private @Nullable JsonValue document;
    private @Nullable Map<String, Op.Constant> weights;

    private WeftArchive() {}

    /**
     * Reads a graph or a template.
     *
     * @param newState makes a variable from its name and its value
     */
    public static GraphSource read(ByteSource source, BiFunction<String, NdArray, StateVariable> newState)
            throws IOException {
        WeftArchive archive = new WeftArchive();
        ZipReader.readNamed(source, Set.of(GRAPH, WEIGHTS), archive::readEntry);
        JsonValue document = present(archive.document, GRAPH);
        Map<String, Op.Constant> weights = present(archive.weights, WEIGHTS);
        GraphSource numeric = restore(document, weights, newState);
        return document.has(HOST)
                ? HostJson.decode(document.get(HOST), numeric, weights, (graph, own) -> restore(graph, own, newState))
                : numeric;
    }

    private static GraphSource restore(
            JsonValue document, Map<String, Op.Constant> weights, BiFunction<String, NdArray, StateVariable> newState) {
        if (!document.has("template")) {
            return new GraphDecoder(weights).decode(document, newState);
        }
        Map<String, Object> description = new LinkedHashMap<>();
        document.get("template").members().forEach((key, member) -> description.put(key, member.value()));
        return new TemplateRecipe(document.get("template_format").asString(), description, weights).restore();
    }

    public static void write(OutputStream out, GraphSource source) throws IOException {
        Members document = new Members().put("format", FORMAT).put("version", VERSION);
        Map<String, Op.Constant> weights = new LinkedHashMap<>(describe(source.numeric(), document));
        if (source instanceof HostedGraph hosted) {
            document.put(HOST, HostJson.encode(hosted, weights, WeftArchive::describe));
        }
        byte[] json = Json.outline(document.toMap());
        Map<String, AtomicFile.Contents> entries = new LinkedHashMap<>();
        entries.put(GRAPH, entry -> entry.write(json));
        entries.put(WEIGHTS, entry -> WeightsEntry.write(entry, weights));
        ZipWriter.write(out, entries);
    }

    private static Map<String, Op.Constant> describe(GraphSource source, Members document) {
        if (source instanceof IrGraph graph) {
            return GraphEncoder.encode(graph, document);
        }
        if (!(source instanceof TemplateRecipe.Source template)) {
            throw new InvalidInputException("this graph cannot be saved: its shapes depend on the values of "
                    + ((GraphTemplate) source).decidingInputs() + " in a way that has no description as data");
        }
        TemplateRecipe recipe = template.recipe();
        document.put("template_format", recipe.format()).put("template", recipe.description());
        return recipe.tensors();
    }

    private void readEntry(String name, ByteSource contents) throws IOException {
        if (name.equals(WEIGHTS)) {
            weights = WeightsEntry.read(contents);
        } else {
            document = checkVersion(Json.parse(contents.readRest("the graph"), "the graph"));
        }
    }

    private static JsonValue checkVersion(JsonValue document) {
        if (!document.has("format") || !document.get("format").value().equals(FORMAT)) {
            throw new InvalidInputException("does not describe a Weft graph");
        }
        long version = document.get("version").asLong();
        if (version < 1 || version > VERSION) {
            throw new InvalidInputException("has format version " + version + ", and this Weft reads up to version "
                    + VERSION + "." + (version > VERSION ? " Use a newer Weft." : ""));
        }
        return document;
    }

    private static <T> T present(@Nullable T entry, String name) {
        if (entry == null) {
            throw new InvalidInputException("not a .weft file, or a truncated or damaged one: it has no " + name);
        }
        return entry;
    }
}
