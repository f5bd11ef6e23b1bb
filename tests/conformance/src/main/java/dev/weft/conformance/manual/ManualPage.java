package dev.weft.conformance.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * A Markdown page whose {@code java} blocks are lists of statements, each perhaps below some imports.
 *
 * <p>A block sees the variables and types of the blocks above it, and may declare them anew. Weft's public packages and
 * the common ones of the JDK need no import. A block that uses {@code Device.cuda} is compiled but not run. A page
 * whose published model is not in the hub's cache is compiled, runs as far as that model, and counts as skipped. Errors and
 * stack traces give the page's own line numbers.
 */
public final class ManualPage {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java *\\n(.*?)^ *``` *$");
    private static final Pattern IMPORT = Pattern.compile("(?m)^ *import [\\w .*]+;");
    private static final Pattern COMMENT = Pattern.compile("//.*");
    private static final String NOT_DOWNLOADED = "download it first";
    private static final String USUAL_IMPORTS = Stream.concat(
                    Stream.of("", ".array", ".blas", ".error", ".io", ".nn", ".onnx", ".optim", ".shape")
                            .map(name -> "dev.weft" + name),
                    Stream.of("java.io", "java.nio.file", "java.util"))
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());

    private final String text;
    private final String className;
    private final List<MatchResult> blocks;

    private ManualPage(String name, String text) {
        this.text = text;
        this.className = "Page_" + name.replaceAll("\\W", "_");
        this.blocks = BLOCK.matcher(text).results().toList();
    }

    public static ManualPage read(Path file) throws IOException {
        return new ManualPage(file.getFileName().toString(), Files.readString(file));
    }

    public boolean hasExamples() {
        return !blocks.isEmpty();
    }

    /** Compiles and runs the examples. The paths that they make with {@code Path.of} are within the folder. */
    public void runExamples(Path folder) throws Exception {
        assertThat(blocks).as("Java blocks").isNotEmpty();
        Path classes = Files.createTempDirectory(folder, "classes");
        compile(Files.writeString(classes.resolve(className + ".java"), source()));
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, ManualPage.class.getClassLoader())) {
            Object examples =
                    loader.loadClass(className).getConstructor(String.class).newInstance(folder.toString());
            ((Callable<?>) examples).call();
        } catch (InvalidInputException e) {
            assumeFalse(String.valueOf(e.getMessage()).contains(NOT_DOWNLOADED), e::getMessage);
            throw e;
        }
    }

    /** Each block is the body of an anonymous class within the block before, which is what lets it reuse a name. */
    private String source() {
        List<String> imports = new ArrayList<>();
        StringBuilder body = new StringBuilder();
        int position = 0;
        for (MatchResult block : blocks) {
            IMPORT.matcher(block.group(1)).results().forEach(line -> imports.add(line.group()));
            String code = IMPORT.matcher(block.group(1)).replaceAll("").replace("Path.of(", "Path.of($folder, ");
            boolean needsGpu = COMMENT.matcher(code).replaceAll("").contains("Device.cuda(");
            body.append(text.substring(position, block.start(1)).replaceAll("[^\\n]", ""))
                    .append("new Object() { void $run() throws Exception {")
                    .append(needsGpu ? "if (false) {" + code + "}" : code);
            position = block.end(1);
        }
        return USUAL_IMPORTS + String.join("", imports)
                + "public record " + className + "(String $folder) implements java.util.concurrent.Callable<Void> {"
                + "public Void call() throws Exception {" + body + "}}.$run();".repeat(blocks.size())
                + "return null; }}";
    }

    private static void compile(Path source) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StringWriter errors = new StringWriter();
        List<String> options = List.of("-proc:none", "-cp", System.getProperty("java.class.path"));
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            boolean compiled = javac.getTask(errors, files, null, options, null, files.getJavaFileObjects(source))
                    .call();
            assertThat(compiled).withFailMessage(errors::toString).isTrue();
        }
    }
}
