package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.AtomicFile;
import dev.weft.io.WeftFile;
import dev.weft.onnx.Onnx;
import dev.weft.onnx.internal.write.ModelWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "convert", description = "Save an ONNX model as a .weft file, or a .weft file as an ONNX model.")
final class ConvertCommand extends Subcommand {
    @Mixin
    private GraphFile file = new GraphFile();

    @Parameters(index = "1", paramLabel = "OUT", description = "The file to write, ending in .weft or .onnx.")
    private Path output = Path.of("");

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        boolean exports = GraphFile.hasExtension(output.toString(), ".onnx");
        if (!exports && !GraphFile.hasExtension(output.toString(), ".weft")) {
            throw new InvalidInputException(output + ": the name of the file to write must end in .weft or .onnx");
        }
        AtomicFile.checkTarget(output);
        Graph graph = file.read();
        Targets targets = new Targets().sparing(file.filesRead());
        targets.check(output);
        if (exports) {
            targets.check(ModelWriter.dataFile(output));
            // With its arguments swapped, the command would lose the original of a converted model.
            if (ModelWriter.isForeignModel(output)) {
                throw new InvalidInputException(
                        output + ": is a model that Weft did not write. Remove it first, or choose another name.");
            }
            for (Path written : Onnx.save(output, graph)) {
                report(written);
            }
        } else {
            WeftFile.write(output, graph);
            report(output);
        }
        return ExitCode.OK;
    }

    private void report(Path written) throws IOException {
        notice("wrote " + written + " (" + Quantities.scaled(Files.size(written), "B") + ")");
    }
}
