package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.table.TableRequest;
import dev.weft.cli.internal.table.TableScorer;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.ArrayText;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.io.ArrayFormat;
import dev.weft.io.ArrayFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Run a graph once, or on each row of a table, and print or save its outputs.")
final class RunCommand extends Subcommand {
    @Mixin
    private GraphFile file = new GraphFile();

    @Mixin
    private InputOptions inputOptions = new InputOptions();

    @Mixin
    private ScoringOptions scoring = new ScoringOptions();

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description =
                    "Save every output by name (.npz, .safetensors),%nor the only one (.npy, .csv, .tsv).%nWith --table, every output, as .csv or .tsv.")
    private @Nullable Path output;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        GraphSource source = file.read().source();
        Optional<TableRequest> table = scoring.request(inputOptions);
        if (table.isPresent()) {
            score(source, device, table.get(), out);
        } else {
            runOnce(source, device, out);
        }
        return ExitCode.OK;
    }

    private void score(GraphSource source, Device device, TableRequest table, PrintWriter out) throws IOException {
        if (output != null) {
            if (ArrayFormat.find(output).filter(ArrayFormat::isTable).isEmpty()) {
                throw new InvalidInputException(
                        output + ": --table writes a table. The name must end in .csv or .tsv.");
            }
            new Targets()
                    .sparing(file.filesRead())
                    .sparing(List.of(table.file()))
                    .check(output);
        }
        try (Program program = Program.compile(source, device, inputOptions.seed())) {
            TableScorer scorer = new TableScorer(program, source, table, this::notice, err());
            if (output != null) {
                scorer.save(output);
            } else {
                scorer.print(out);
            }
        }
    }

    private void runOnce(GraphSource source, Device device, PrintWriter out) throws IOException {
        GraphOutline graph = GraphOutline.of(source);
        if (output != null) {
            ArrayFormat.of(output).checkOutput(output, graph.outputs().size());
            new Targets()
                    .sparing(file.filesRead())
                    .sparing(inputOptions.files(graph))
                    .check(output);
        }
        Inputs inputs = inputOptions.forRun(graph, this::notice);
        try (Program program = inputs.compile(source, device)) {
            Map<String, NdArray> results = program.run(inputs.arrays());
            if (output != null) {
                results.forEach((name, result) -> {
                    if (result.isText()) {
                        throw new InvalidInputException(output + ": this format cannot hold the text of output '" + name
                                + "'. Use --table ROWS.csv, or leave out --output to print it.");
                    }
                });
                ArrayFiles.write(output, results);
            } else {
                out.println(results.entrySet().stream()
                        .map(result -> result.getKey() + ": "
                                + result.getValue().describe() + "\n" + ArrayText.of(result.getValue()))
                        .collect(Collectors.joining("\n\n")));
            }
        }
    }
}
