package dev.weft.cli.internal;

import dev.weft.error.InvalidInputException;
import dev.weft.onnx.OnnxOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options that change an ONNX model's outputs and dimensions as it is loaded. */
final class LoadingOptions {
    @Option(
            names = "--select",
            paramLabel = "VALUE",
            description = "An output to give in place of an ONNX model's own. It may be an inner value.")
    private List<String> outputs = new ArrayList<>();

    @Option(
            names = "--expose",
            paramLabel = "VALUE",
            description = "An inner value of an ONNX model to give after its outputs.")
    private List<String> exposed = new ArrayList<>();

    @Option(
            names = "--set-dim",
            paramLabel = "NAME=N|NAME",
            parameterConsumer = Assignments.class,
            description = "Fix a dynamic dimension of an ONNX model, or rename it.")
    private List<String> dimensions = new ArrayList<>();

    boolean areGiven() {
        return !outputs.isEmpty() || !exposed.isEmpty() || !dimensions.isEmpty();
    }

    OnnxOptions toOnnxOptions() {
        OnnxOptions options = OnnxOptions.defaults().expose(exposed.toArray(String[]::new));
        if (!outputs.isEmpty()) {
            options = options.outputs(outputs.toArray(String[]::new));
        }
        for (Map.Entry<String, String> change :
                Assignments.parse("--set-dim", dimensions, Set.of()).entrySet()) {
            options = withDimension(options, change.getKey(), change.getValue());
        }
        return options;
    }

    private static OnnxOptions withDimension(OnnxOptions options, String name, String value) {
        if (Character.isLetter(value.charAt(0)) || value.startsWith("_")) {
            return options.renameDimension(name, value);
        }
        try {
            return options.fixDimension(name, Long.parseLong(value));
        } catch (NumberFormatException e) {
            throw new InvalidInputException("--set-dim: '" + value + "' is neither a whole number nor a name", e);
        }
    }
}
