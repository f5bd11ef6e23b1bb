package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.cli.internal.text.JsonReport;
import dev.weft.cli.internal.text.Table;
import dev.weft.internal.array.ArrayText;
import dev.weft.internal.graph.TensorType;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "info", description = "Show a graph's inputs and outputs, with types and dimensions.")
final class InfoCommand extends Subcommand {
    private static final String TEXT = "text";

    @Mixin
    private GraphFile file = new GraphFile();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        GraphOutline graph = GraphOutline.of(file.read().source());
        if (json) {
            out.println(new JsonReport()
                    .with("inputs", describe(graph.inputs().keySet(), graph.inputs(), graph::isTextInput))
                    .with("outputs", describe(graph.outputs(), graph.outputTypes(), graph::isTextOutput))
                    .with("dimensions", graph.dimensions()));
            return ExitCode.OK;
        }
        Table table = new Table("llll");
        graph.inputs()
                .forEach((name, type) -> table.row(
                        "input",
                        name,
                        shown(type, graph.isTextInput(name)),
                        graph.decidingInputs().contains(name) ? "its values decide a rank or an axis" : ""));
        for (String name : graph.outputs()) {
            table.row(
                    "output",
                    name,
                    shown(graph.outputTypes().get(name), graph.isTextOutput(name)),
                    classes(graph, name));
        }
        table.print(out);
        return ExitCode.OK;
    }

    private static String shown(@Nullable TensorType type, boolean text) {
        return type == null ? "decided at run time" : text ? TEXT + type.shape() : type.toString();
    }

    private static String classes(GraphOutline graph, String output) {
        return graph.hosted()
                .map(hosted -> hosted.classLabels().get(output))
                .map(labels -> "classes " + ArrayText.of(labels).replace("\n", ""))
                .orElse("");
    }

    private static List<JsonReport> describe(
            Collection<String> names, Map<String, TensorType> types, Predicate<String> isText) {
        return names.stream()
                .map(name -> {
                    JsonReport json = JsonReport.ofTensor(name, types.get(name));
                    return isText.test(name) ? json.with("dtype", TEXT) : json;
                })
                .toList();
    }
}
