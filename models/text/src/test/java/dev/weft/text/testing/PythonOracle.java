package dev.weft.text.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Hugging Face's own libraries, in the Python that {@code WEFT_PYTHON} names, which has the packages of {@code
 * .ci/requirements.txt}. Without that variable the test is skipped.
 */
public final class PythonOracle {
    private static final Path ROOT = Path.of(System.getProperty("weft.root"));

    private PythonOracle() {}

    /**
     * Runs a script, named from the project's root, with a folder for its results as its last argument, and returns that
     * folder. Python starts slowly, so results are kept under {@code target} for as long as the script, the arguments
     * and the contents of those that are files stay the same.
     */
    public static Path run(String script, Object... arguments) throws IOException, InterruptedException {
        String python = System.getenv("WEFT_PYTHON");
        assumeTrue(python != null, "needs WEFT_PYTHON, a Python with the packages of .ci/requirements.txt");
        List<String> command =
                new ArrayList<>(List.of(python, ROOT.resolve(script).toString()));
        StringBuilder identity = new StringBuilder(python).append(Files.readString(ROOT.resolve(script)));
        for (Object argument : arguments) {
            command.add(argument.toString());
            identity.append('\n').append(identity(argument));
        }
        Path results = Path.of("target", "oracles", digest(identity.toString().getBytes(UTF_8)));
        if (!Files.isDirectory(results)) {
            Path partial = Files.createTempDirectory(Files.createDirectories(results.getParent()), "partial");
            command.add(partial.toAbsolutePath().toString());
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s printed:%n%s", script, output).isZero();
            Files.move(partial, results);
        }
        return results;
    }

    /** A small file counts by its contents, since a test may write it to a new place each time. */
    private static String identity(Object argument) throws IOException {
        return argument instanceof Path file && Files.isRegularFile(file) && Files.size(file) < 1 << 26
                ? digest(Files.readAllBytes(file))
                : argument.toString();
    }

    private static String digest(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString();
    }
}
