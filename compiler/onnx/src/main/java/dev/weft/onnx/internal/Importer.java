package dev.weft.onnx.internal;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.ByteSource;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.model.ModelFailures;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxModel;
import dev.weft.onnx.internal.model.Weight;
import dev.weft.onnx.internal.narrow.BlockWeights;
import dev.weft.onnx.internal.narrow.FourBitTypes;
import dev.weft.onnx.internal.read.OnnxReader;
import dev.weft.onnx.internal.text.TextPartition;
import dev.weft.onnx.internal.trees.Ensembles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** Runs the stages of an import: parse, inline functions, order the nodes, check support, load weights, take out text, lower. */
public final class Importer {
    private Importer() {}

    /** Loads a file. Each refusal starts with the file's name, and has the original as its cause. */
    public static ImportedModel read(Path file, ModelEdits edits) throws IOException {
        return ByteSource.read(file, source -> read(source, edits));
    }

    public static ImportedModel read(InputStream stream, ModelEdits edits) throws IOException {
        return ByteSource.read(stream, source -> read(source, edits));
    }

    /** Loads a file for training, which leaves its lowering to each graph that records it. */
    public static TunableModel readTunable(Path file, ModelEdits edits) throws IOException {
        return ByteSource.read(file, source -> {
            OnnxReader reader = new OnnxReader(source.stream(), file);
            OnnxModel model = reader.parseModel();
            OnnxGraph graph = prepare(reader, model, edits);
            if (TextPartition.concerns(graph, model)) {
                throw new UnsupportedModelException("the model works on text or labels, which a layer cannot."
                        + " Choose numeric outputs with OnnxOptions.outputs.");
            }
            return new TunableModel(graph);
        });
    }

    private static ImportedModel read(ByteSource source, ModelEdits edits) throws IOException {
        OnnxReader reader = new OnnxReader(source.stream(), source.file().orElse(null));
        OnnxModel model = reader.parseModel();
        OnnxGraph compact = prepare(reader, model, edits);
        GraphSource lowered = TextPartition.concerns(compact, model)
                ? TextPartition.lower(compact, model, part -> lower(NodeOrder.arrange(part)))
                : lower(compact);
        return new ImportedModel(lowered, model.graph(), reader.dataFiles());
    }

    /** Returns the graph with its weights, ready to lower. */
    private static OnnxGraph prepare(OnnxReader reader, OnnxModel model, ModelEdits edits) throws IOException {
        OnnxGraph graph = edits.withoutIdleInputs(NodeOrder.arrange(edits.applyTo(FunctionInliner.inline(model))));
        // An input of an unsupported type was skipped, so chosen outputs that need one read an undefined value.
        boolean avoidsUnsupported =
                !edits.outputs().isEmpty() && graph.capturedValues().isEmpty();
        Set<String> unsupportedTypes = new TreeSet<>(avoidsUnsupported ? Set.of() : model.unsupportedTypes());
        for (Weight weight : graph.weights()) {
            weight.unsupportedType().ifPresent(unsupportedTypes::add);
        }
        SupportCheck.require(graph, unsupportedTypes);
        if (graph.outputs().isEmpty()) {
            throw new InvalidInputException("the model has no outputs");
        }
        return Ensembles.compact(withWeights(graph, model, reader));
    }

    /** Loads the weights, and packs those that are quantised by blocks. */
    private static OnnxGraph withWeights(OnnxGraph graph, OnnxModel model, OnnxReader reader) throws IOException {
        boolean hasFourBits = !model.fourBitInputs().isEmpty() || FourBitTypes.occurIn(graph);
        OnnxGraph typed = hasFourBits ? FourBitTypes.spellOut(graph, model.fourBitInputs()) : graph;
        OnnxGraph packed = BlockWeights.occurIn(typed) ? NodeOrder.arrange(BlockWeights.pack(typed, reader)) : typed;
        reader.loadWeights(packed.weights());
        return packed;
    }

    private static GraphSource lower(OnnxGraph graph) {
        try {
            return OnnxTemplate.lowerUsual(graph);
        } catch (UnsupportedModelException e) {
            Set<String> sources = ModelFailures.cause(e, NotStaticException.class)
                    .orElseThrow(() -> e)
                    .sources();
            boolean dynamic = !graph.inputs().values().stream().allMatch(TensorType::isStatic);
            Set<String> deciding = DecidingInputs.of(graph);
            if (deciding.containsAll(sources) && (dynamic || !deciding.isEmpty())) {
                return new OnnxTemplate(graph);
            }
            throw e;
        }
    }
}
