package dev.weft.prelink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weft.prelink.fixture.Forms;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

class PrelinkerTest {
    @TempDir
    Path scratch;

    @Test
    void everyFormBehavesAsTheJdksWithNoDynamicCall() throws Exception {
        Path classes = scratch.resolve("classes");
        Path fixture = Files.createDirectories(
                classes.resolve(Forms.class.getPackageName().replace('.', '/')));
        for (Path file :
                files(Path.of(Forms.class.getResource("Forms.class").toURI()).getParent())) {
            Files.copy(file, fixture.resolve(file.getFileName()));
        }
        assertThat(bootstraps(classes)).containsOnly("metafactory", "bootstrap");
        Map<String, String> expected = outcomes(classes, Forms.class.getName());
        expected.forEach((form, outcome) ->
                assertThat(outcome.startsWith("threw")).as(form).isEqualTo(form.startsWith("fails")));

        Prelinker.link(classes, Set.of());

        assertThat(bootstraps(classes)).isEmpty();
        assertThat(outcomes(classes, Forms.class.getName())).isNotEmpty().isEqualTo(expected);
    }

    @Test
    void serializableLambdasAndThoseOfAnInterfaceWithAnInitialiserStay() throws Exception {
        Path classes = compile("classes", "A", """
                interface Step { Step NONE = () -> 1; int get(); default int twice() { return 2 * get(); } }
                public static Object run() {
                    Step step = () -> 3;
                    IntSupplier sameBody = () -> 3;
                    IntSupplier serializable = (IntSupplier & java.io.Serializable) () -> 5;
                    return step.twice() + Step.NONE.get() + sameBody.getAsInt() + serializable.getAsInt();
                }
                """);
        Prelinker.link(classes, Set.of());
        assertThat(bootstraps(classes))
                .contains("altMetafactory")
                .filteredOn("metafactory"::equals)
                .hasSize(2);
        assertThat(outcomes(classes, "p.A")).containsEntry("run", "15");
    }

    @Test
    void eachLambdaOfAHotPackageHasAClassToItself() throws Exception {
        Path classes = compile("classes", "A", """
                public static Object run() {
                    IntUnaryOperator f = x -> x + 1, g = x -> x * 2;
                    return List.of(f.andThen(g).applyAsInt(1), f.getClass() == g.getClass());
                }
                """);
        Prelinker.link(classes, Set.of());
        assertThat(outcomes(classes, "p.A")).containsEntry("run", "[4, true]");
        Prelinker.link(classes, Set.of("p"));
        assertThat(bootstraps(classes)).isEmpty();
        assertThat(outcomes(classes, "p.A")).containsEntry("run", "[4, false]");
    }

    @Test
    void manyLambdasShareAFewShortMethods() throws Exception {
        String lambdas = IntStream.range(0, 600)
                .mapToObj(i -> i % 2 == 0 ? "x -> x + " + i : "x -> x + one * " + i)
                .collect(Collectors.joining(", "));
        Path classes = compile("classes", "A", """
                public static Object run() {
                    int one = "1".length();
                    List<Integer> results = new ArrayList<>();
                    for (IntUnaryOperator f : new IntUnaryOperator[] {%s}) results.add(f.applyAsInt(0));
                    return results;
                }
                """.formatted(lambdas));
        Prelinker.link(classes, Set.of());
        assertThat(outcomes(classes, "p.A"))
                .containsEntry("run", IntStream.range(0, 600).boxed().toList().toString());
        assertThat(methods(classes))
                .filteredOn(method -> method.name.equals("applyAsInt"))
                .hasSizeBetween(2, 15)
                .allSatisfy(method -> {
                    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
                    method.accept(size);
                    assertThat(size.getMaxSize()).isLessThan(2000);
                });
    }

    @Test
    void aLambdaNeedsNoClassOfThoseThatShareItsClass() throws Exception {
        compile("classes", "Absent", """
                static class Sub extends Absent { }
                Absent self() { return this; }
                Function<Sub, Absent> function = Sub::self;
                Supplier<Absent> bound = new Sub()::self, made = Sub::new;
                """);
        Path classes = compile("classes", "A", returning("1"));
        Prelinker.link(classes, Set.of());
        Files.delete(classes.resolve("p/Absent.class"));
        Files.delete(classes.resolve("p/Absent$Sub.class"));
        assertThat(outcomes(classes, "p.A")).containsEntry("run", "1");
    }

    @Test
    void anIncrementalBuildGivesWhatACleanOneDoes() throws Exception {
        compile("classes", "A", "Runnable gone = () -> {}; Supplier<String> first = () -> \"a\";");
        compile("classes", "B", returning("2"));
        Path classes = compile("classes", "Deleted", "IntSupplier gone = () -> 1;");
        Prelinker.link(classes, Set.of());
        Files.delete(classes.resolve("p/Deleted.class"));
        compile("classes", "A", "");
        Prelinker.link(classes, Set.of());

        compile("clean", "A", "");
        Path clean = compile("clean", "B", returning("2"));
        Prelinker.link(clean, Set.of());
        assertThat(contents(classes)).isEqualTo(contents(clean));
        assertThat(outcomes(classes, "p.B")).containsEntry("run", "2");
    }

    @Test
    void aSecondLinkingTouchesNoFile() throws Exception {
        Path classes = compile("classes", "A", returning("1"));
        Prelinker.link(classes, Set.of());
        List<Path> files = files(classes);
        for (Path file : files) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        }
        Prelinker.link(classes, Set.of());
        assertThat(files(classes))
                .isEqualTo(files)
                .allMatch(file -> file.toFile().lastModified() == 0);
    }

    @Test
    void aLinkedClassWithoutItsOriginalIsRefused() throws Exception {
        Path classes = compile("classes", "A", returning("1"));
        Prelinker.link(classes, Set.of());
        Path moved = Files.move(classes, scratch.resolve("moved"));
        assertThatIOException()
                .isThrownBy(() -> Prelinker.link(moved, Set.of()))
                .withMessageContaining("p/A is linked already");
    }

    private static String returning(String expression) {
        return "public static Object run() { Supplier<Object> s = () -> " + expression + "; return s.get(); }";
    }

    /** Compiles with no debugging information, which lets javac give equal lambdas one body. */
    private Path compile(String folder, String name, String members) throws IOException {
        String source = "package p; import java.util.*; import java.util.function.*; public class %s { %s }";
        Path file = Files.writeString(scratch.resolve(name + ".java"), source.formatted(name, members));
        Path classes = scratch.resolve(folder);
        String[] arguments = {"-g:none", "-proc:none", "--release", "17", "-d", classes.toString(), file.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        return classes;
    }

    /** Calls each public method of a class, which is loaded afresh. */
    private static Map<String, String> outcomes(Path classes, String name) throws Exception {
        Map<String, String> outcomes = new TreeMap<>();
        URL[] path = {classes.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            for (Method method : loader.loadClass(name).getDeclaredMethods()) {
                if (Modifier.isPublic(method.getModifiers())) {
                    try {
                        outcomes.put(method.getName(), String.valueOf(method.invoke(null)));
                    } catch (InvocationTargetException e) {
                        outcomes.put(method.getName(), "threw " + e.getCause().getClass());
                    }
                }
            }
        }
        return outcomes;
    }

    private static List<String> bootstraps(Path classes) throws IOException {
        return methods(classes).stream()
                .flatMap(method -> Bytecode.dynamicCalls(method).stream())
                .map(call -> call.bsm.getName())
                .toList();
    }

    private static List<MethodNode> methods(Path classes) throws IOException {
        List<MethodNode> methods = new ArrayList<>();
        for (Path file : files(classes)) {
            ClassNode type = new ClassNode();
            new ClassReader(Files.readAllBytes(file)).accept(type, 0);
            methods.addAll(type.methods);
        }
        return methods;
    }

    private static Map<String, String> contents(Path classes) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        for (Path file : files(classes)) {
            contents.put(file.getFileName().toString(), HexFormat.of().formatHex(Files.readAllBytes(file)));
        }
        return contents;
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
