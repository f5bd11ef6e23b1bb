package dev.weft.onnx.internal.check;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.Refusals;
import dev.weft.onnx.internal.ImportedModel;
import dev.weft.onnx.internal.Importer;
import dev.weft.onnx.internal.ModelEdits;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs a folder that holds {@code model.onnx} and {@code test_data_set_N} folders of inputs and expected outputs. */
public final class CaseRunner {
    private static final int MOST_SHOWN = 3;

    private CaseRunner() {}

    /** Runs the case. Whatever is wrong with it is told in the result. */
    public static CaseResult run(Path folder, Device device, double rtol, double atol) {
        Tolerance tolerance = new Tolerance(rtol, atol);
        try {
            List<String> differences = differences(folder, device, tolerance);
            return new CaseResult(
                    differences.isEmpty() ? CaseResult.Status.PASSED : CaseResult.Status.FAILED, summary(differences));
        } catch (UnsupportedModelException e) {
            return new CaseResult(CaseResult.Status.UNSUPPORTED, firstLine(withoutFile(e)));
        } catch (InvalidInputException e) {
            return new CaseResult(CaseResult.Status.FAILED, firstLine(e));
        } catch (IOException e) {
            return new CaseResult(CaseResult.Status.FAILED, "cannot read " + firstLine(e));
        } catch (RuntimeException e) {
            // One case that meets a fault in the compiler should not hide the results of the others.
            return new CaseResult(
                    CaseResult.Status.FAILED, "internal error: " + e.getClass().getSimpleName() + ": " + firstLine(e));
        }
    }

    private static List<String> differences(Path folder, Device device, Tolerance tolerance) throws IOException {
        ImportedModel model = Importer.read(folder.resolve("model.onnx"), ModelEdits.NONE);
        List<String> differences = new ArrayList<>();
        try (Program program = Program.compile(model.source(), device, 0)) {
            for (DataSet data : DataSet.in(folder)) {
                try {
                    differences.addAll(compare(program, model, data, tolerance));
                } catch (InvalidInputException e) {
                    throw Refusals.locate(data.name(), e);
                }
            }
        }
        return differences;
    }

    private static List<String> compare(Program program, ImportedModel model, DataSet data, Tolerance tolerance)
            throws IOException {
        OnnxGraph graph = model.declared();
        Map<String, NdArray> inputs = data.inputs(graph);
        Map<String, NdArray> results = program.run(inputs);
        List<NdArray> expected = data.outputs(graph);
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < expected.size(); i++) {
            String name = graph.outputs().get(i);
            tolerance
                    .difference(Objects.requireNonNull(results.get(name)), expected.get(i))
                    .ifPresent(difference -> differences.add(data.name() + ": output '" + name + "' " + difference));
        }
        if (!differences.isEmpty() && drawsRandomNumbers(model.source(), inputs)) {
            throw new UnsupportedModelException("unsupported: comparing a random output with stored values");
        }
        return differences;
    }

    private static boolean drawsRandomNumbers(GraphSource source, Map<String, NdArray> inputs) {
        if (source instanceof HostedGraph) {
            return false;
        }
        Map<String, TensorType> types = new HashMap<>();
        inputs.forEach((name, value) -> types.put(name, TensorType.of(value)));
        IrGraph graph =
                source instanceof GraphTemplate template ? template.specialiseForCall(types, inputs) : (IrGraph) source;
        return graph.anyNode(node -> node.kind() == Kind.RANDOM);
    }

    private static String summary(List<String> differences) {
        int hidden = differences.size() - MOST_SHOWN;
        return hidden > 0
                ? String.join(". ", differences.subList(0, MOST_SHOWN)) + ". And " + hidden + " more."
                : String.join(". ", differences);
    }

    /** The case's name already tells which file it is. */
    private static Throwable withoutFile(UnsupportedModelException refusal) {
        return Objects.requireNonNullElse(refusal.getCause(), refusal);
    }

    private static String firstLine(Throwable failure) {
        return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    }
}
