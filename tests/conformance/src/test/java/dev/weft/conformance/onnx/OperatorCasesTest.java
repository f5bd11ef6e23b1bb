package dev.weft.conformance.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.onnx.internal.check.CaseResult;
import dev.weft.onnx.internal.check.CaseRunner;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ONNX's public operator tests, compiled for the CPU. They lie beside the project, in {@code ../shared/onnx}. */
class OperatorCasesTest {
    private static final int TAR_BLOCK = 512;

    @Test
    void requiredCasesPassAndNoOtherIsWrong(@TempDir Path folder) throws IOException {
        Path shared = Path.of(System.getProperty("weft.root"), "..", "shared", "onnx");
        assumeTrue(Files.isDirectory(shared), "needs ONNX's operator tests in ../shared/onnx");
        untar(shared.resolve("node-tests.tar.gz"), folder);
        Map<String, CaseResult> results;
        try (Stream<Path> cases = Files.list(folder.resolve("node"))) {
            results = cases.toList().parallelStream()
                    .collect(Collectors.toMap(path -> path.getFileName().toString(), OperatorCasesTest::run));
        }
        Set<String> required = new HashSet<>(Files.readAllLines(shared.resolve("required.txt")));
        assertThat(results.keySet()).hasSize(1678).containsAll(required);
        assertThat(results.entrySet())
                .filteredOn(result -> result.getValue().status() == CaseResult.Status.FAILED
                        || (result.getValue().status() == CaseResult.Status.UNSUPPORTED
                                && required.contains(result.getKey())))
                .isEmpty();
        assertThat(results.get("test_training_dropout").detail()).contains("random output");
    }

    private static CaseResult run(Path folder) {
        return CaseRunner.run(folder, Device.cpu(), 1e-3, 1e-5);
    }

    /** Unpacks the plain files of a GNU tar archive, in which a long name is an entry before its file. */
    private static void untar(Path archive, Path target) throws IOException {
        try (InputStream in = new BufferedInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
            String longName = "";
            for (byte[] header = in.readNBytes(TAR_BLOCK); header[0] != 0; header = in.readNBytes(TAR_BLOCK)) {
                int size = Integer.parseInt(text(header, 124, 12).strip(), 8);
                byte[] contents = in.readNBytes(size);
                in.skipNBytes(Math.floorMod(-size, TAR_BLOCK));
                if (header[156] == '0') {
                    Path file = target.resolve(longName.isEmpty() ? text(header, 0, 100) : longName);
                    Files.createDirectories(file.getParent());
                    Files.write(file, contents);
                }
                longName = header[156] == 'L' ? text(contents, 0, size) : "";
            }
        }
    }

    private static String text(byte[] bytes, int offset, int length) {
        return new String(bytes, offset, length, StandardCharsets.UTF_8).split("\0", 2)[0];
    }
}
