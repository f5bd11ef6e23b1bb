package dev.weft.conformance.manual;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.io.Npy;
import dev.weft.io.WeftFile;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Every Java example of the README and the docs, but those that need a framework, which its own module runs. */
class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("weft.root"));

    @TempDir
    static Path folder;

    @BeforeAll
    static void supplyTheFilesThatExamplesOpen() throws IOException {
        try (InputStream miniLm = ManualTest.class.getResourceAsStream("/all-minilm-l6-v2.onnx")) {
            Files.copy(miniLm, folder.resolve("model.onnx"));
        }
        Graph graph = new Graph();
        graph.output("y", graph.input("x", F32, 3).gather(0, graph.input("ids", I64, 1, 2)));
        WeftFile.write(folder.resolve("model.weft"), graph);
        Graph classifier = new Graph();
        Tensor features = classifier.input("X", F32, 2, 3);
        classifier.output("label", features.argmax(1));
        classifier.output("probabilities", features.softmax(1));
        Onnx.save(folder.resolve("delays.onnx"), classifier);
        Npy.write(folder.resolve("x.npy"), NdArray.zeros(F32, 3));
        Files.writeString(folder.resolve("ids.csv"), "2,0\n");
        Files.writeString(folder.resolve("rows.csv"), "a;b\n1;2\n");
        Files.createDirectory(folder.resolve("samples"));
        for (String sample : List.of("samples/mlp.weft", "samples/mlp-input.csv")) {
            Files.copy(ROOT.resolve(sample), folder.resolve(sample));
        }
    }

    @TestFactory
    List<DynamicTest> examplesRun() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.list(ROOT.resolve("docs")))) {
            for (Path file : files.filter(ManualTest::isPage).sorted().toList()) {
                ManualPage page = ManualPage.read(file);
                if (page.hasExamples()) {
                    tests.add(DynamicTest.dynamicTest(file.getFileName().toString(), () -> page.runExamples(folder)));
                }
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    @Test
    void aBrokenExampleFailsAtItsLine() throws IOException {
        String start = "```java\nint n = 0;\n```\n\n```java\n";
        ManualPage throwing = page(start + "int m = 1 / n; // not Device.cuda(0)\n```\n");
        assertThatThrownBy(() -> throwing.runExamples(folder))
                .isInstanceOf(ArithmeticException.class)
                .hasStackTraceContaining("Page_broken_md.java:6");
        ManualPage mistyped = page(start + "Program program = Device.cuda(n);\n```\n");
        assertThatThrownBy(() -> mistyped.runExamples(folder)).hasMessageContaining("Page_broken_md.java:6");
    }

    private static ManualPage page(String text) throws IOException {
        return ManualPage.read(Files.writeString(folder.resolve("broken.md"), text));
    }

    private static boolean isPage(Path file) {
        return file.toString().endsWith(".md") && !file.endsWith("spark.md") && !file.endsWith("integrations.md");
    }
}
