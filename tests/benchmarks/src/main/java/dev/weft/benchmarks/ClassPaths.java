package dev.weft.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The class paths of the processes that the harness starts. Each begins with this module's jar. */
final class ClassPaths {
    private static final Pattern ONLY_FOR_THE_HARNESS = Pattern.compile(
            "(weft-samples|picocli|jmh-core|jopt-simple|commons-math3|onnxruntime|langchain4j|jspecify)-.*");
    private static final Pattern BUILT_IN_A_CHECKOUT =
            Pattern.compile(".*/((compiler/[^/]+|models/[^/]+|runtime-cpu|samples)/target/[^/]+)");

    private ClassPaths() {}

    static String ofHarness() {
        return System.getProperty("java.class.path");
    }

    /** Has what a project gets that depends on the CPU runtime and the ONNX reader. */
    static String ofWeftUser() {
        return keeping(jar -> !ONLY_FOR_THE_HARNESS.matcher(jar).matches());
    }

    static String ofOnnxRuntimeUser() {
        return keeping(jar -> jar.startsWith("onnxruntime-"));
    }

    static String ofUserOfBoth() {
        return ofOnnxRuntimeUser() + File.pathSeparator + ofWeftUser();
    }

    /** Has this harness, so that the rows are the same, with the Weft and the libraries of another checkout. */
    static String ofCheckout(Path root) throws IOException {
        Path listing = root.resolve("tests/benchmarks/target/classpath.txt");
        if (!Files.exists(listing)) {
            throw new IOException(root + " is not a built checkout. Run tests/benchmarks/run --list in it.");
        }
        List<String> jars = new ArrayList<>(List.of(entries(ofHarness()).get(0)));
        for (String jar : entries(Files.readString(listing).strip())) {
            // A checkout that was copied still names the jars of its original.
            Matcher built = BUILT_IN_A_CHECKOUT.matcher(jar);
            jars.add(built.matches() ? root.resolve(built.group(1)).toString() : jar);
        }
        return String.join(File.pathSeparator, jars);
    }

    private static String keeping(Predicate<String> fileName) {
        List<String> all = entries(ofHarness());
        Stream<String> kept = all.stream().skip(1).filter(jar -> fileName.test(new File(jar).getName()));
        return Stream.concat(Stream.of(all.get(0)), kept).collect(Collectors.joining(File.pathSeparator));
    }

    private static List<String> entries(String classPath) {
        return List.of(classPath.split(File.pathSeparator, -1));
    }
}
