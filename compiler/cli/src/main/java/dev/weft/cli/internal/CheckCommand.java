package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import dev.weft.onnx.internal.check.CaseResult;
import dev.weft.onnx.internal.check.CaseRunner;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Run ONNX test cases, and compare with their expected outputs.")
final class CheckCommand extends Subcommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "DIR",
            description = "A folder with model.onnx and test_data_set_N, or a folder of such folders.")
    private List<Path> folders = new ArrayList<>();

    @Option(names = "--rtol", paramLabel = "X", description = "The relative tolerance. Default: 1e-3.")
    private double rtol = 1e-3;

    @Option(names = "--atol", paramLabel = "X", description = "The absolute tolerance. Default: 1e-5.")
    private double atol = 1e-5;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        if (!(rtol >= 0 && atol >= 0)) {
            throw new InvalidInputException("--rtol and --atol must be zero or more");
        }
        List<Path> cases = new ArrayList<>();
        for (Path folder : folders) {
            cases.addAll(casesIn(folder));
        }
        // Without this, a missing GPU would be reported once for each case.
        device.backend().connect();
        List<CaseResult.Status> statuses = new ArrayList<>();
        for (Path folder : cases) {
            CaseResult result = CaseRunner.run(folder, device, rtol, atol);
            statuses.add(result.status());
            Path name = folder.toAbsolutePath().normalize().getFileName();
            String detail = result.status() == CaseResult.Status.PASSED
                    ? ""
                    : ": " + result.detail().replaceAll("\\s*\\R\\s*", " ");
            out.println(word(result.status()) + " " + name + detail);
        }
        int passed = Collections.frequency(statuses, CaseResult.Status.PASSED);
        out.println(passed + " passed, " + Collections.frequency(statuses, CaseResult.Status.FAILED) + " failed, "
                + Collections.frequency(statuses, CaseResult.Status.UNSUPPORTED) + " unsupported");
        return passed == cases.size() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String word(CaseResult.Status status) {
        return switch (status) {
            case PASSED -> "PASS";
            case FAILED -> "FAIL";
            case UNSUPPORTED -> "UNSUPPORTED";
        };
    }

    private static List<Path> casesIn(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new InvalidInputException(folder + ": no such folder");
        }
        if (isCase(folder)) {
            return List.of(folder);
        }
        try (Stream<Path> children = Files.list(folder)) {
            List<Path> cases = children.filter(CheckCommand::isCase).sorted().toList();
            if (cases.isEmpty()) {
                throw new InvalidInputException(folder + ": neither it nor any folder in it has a model.onnx");
            }
            return cases;
        }
    }

    private static boolean isCase(Path folder) {
        return Files.exists(folder.resolve("model.onnx")) || Files.exists(folder.resolve("test_data_set_0"));
    }
}
