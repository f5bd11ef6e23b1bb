package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asks javac which uses of the typed tensors compile. Each wrong use stands beside a right one. */
class TypedFaceJavacTest {
    private static final String HEADER = """
            import static dev.weft.shape.Axis.*; import dev.weft.*; import dev.weft.shape.*; \
            class Probe<A, B, C, D, E, F> { Tensor0 t0; Tensor1<A> t1; Tensor2<A, B> t2; Tensor3<A, B, C> t3; \
            Tensor4<A, B, C, D> t4; Tensor5<A, B, C, D, E> t5; Tensor6<A, B, C, D, E, F> t6; \
            Tensor1<B> b; Tensor2<B, C> bc; Tensor3<A, C, D> acd; Tensor3<B, C, D> bcd; Dim<E> e; Dim<F> f;
            """;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
    void anAxisBeyondTheRankDoesNotCompile(int rank) {
        List<String> right = new ArrayList<>();
        List<String> wrong = new ArrayList<>();
        for (int axis = 0; axis <= 6; axis++) {
            for (String use : List.of("along(%s).sum()", "dim(%s)", "slice(%s, 0, 1)", "select(%s, 0)")) {
                (axis < rank ? right : wrong).add("t" + rank + "." + use.formatted("AXIS_" + axis));
            }
            if (axis > 0) {
                (axis < rank ? right : wrong).add("t" + rank + ".along(AXIS_0, AXIS_" + axis + ").sum()");
                (axis < rank ? right : wrong).add("t" + rank + ".swap(AXIS_0, AXIS_" + axis + ")");
            }
        }
        assertRefused(wrong, right);
    }

    @Test
    void matmulNeedsOneNameForTheInnerAxesAndTheBatch() {
        assertRefused(
                List.of("bc.matmul(t2)", "t2.matmul(t2)", "t2.matmul(t1)", "t3.matmul(bcd)", "t3.matmul(bc)"),
                List.of(
                        "Tensor2<A, C> r = t2.matmul(bc)",
                        "Tensor1<A> r = t2.matmul(b)",
                        "Tensor3<A, B, D> r = t3.matmul(acd)",
                        "Tensor0 r = b.matmul(b)"));
    }

    @Test
    void onlyTrailingAxesBroadcast() {
        assertRefused(
                List.of(
                        "t2.add(t1)",
                        "t3.mul(t2)",
                        "t2.sub(bc)",
                        "b.add(t2)",
                        "t2.add(t2.untyped())",
                        "Losses.mse(t2, bc)"),
                List.of(
                        "Tensor2<A, B> r = t2.add(b).add(t2).add(t0).add(1).add(0.5)",
                        "t3.mul(bc)",
                        "t4.lt(bcd)",
                        "Losses.mse(t2, t2)"));
    }

    @Test
    void resultsKeepTheirNames() {
        assertRefused(
                List.of(
                        "Tensor1<B> r = t2.along(AXIS_1).max()",
                        "Tensor1<C> r = t3.along(AXIS_0, AXIS_1).sum()",
                        "t3.along(AXIS_0, AXIS_1).cumsum()",
                        "t2.along(AXIS_1).expand(b)",
                        "Tensor2<A, B> r = t2.swap(AXIS_0, AXIS_1)"),
                List.of(
                        "Tensor1<A> r = t2.along(AXIS_1).max()",
                        "Tensor1<Unnamed> r = t3.along(AXIS_0, AXIS_1).sum()",
                        "Tensor0 r = t6.along(AXIS_0, AXIS_1, AXIS_2, AXIS_3, AXIS_4, AXIS_5).sum()",
                        "Tensor2<A, B> r = t2.along(AXIS_1).expand(t1)",
                        "Tensor3<C, B, A> r = t3.swap(AXIS_2, AXIS_0)",
                        "Tensor3<A, E, F> r = t2.splitLast(e, f)",
                        "Tensor2<A, E> r = t3.mergeLast(e)",
                        "Tensor3<A, B, C> r = bc.gather(AXIS_0, t2)",
                        "Dim<B> r = t3.dim(AXIS_1)"));
    }

    private static void assertRefused(List<String> wrong, List<String> right) {
        assertThat(refusedAmong(Stream.concat(wrong.stream(), right.stream()).toList()))
                .containsExactlyElementsOf(wrong);
    }

    /** Compiles each statement on a line of its own, and returns those on whose lines javac finds an error. */
    private static List<String> refusedAmong(List<String> statements) {
        String source = IntStream.range(0, statements.size())
                .mapToObj(i -> "void use" + i + "() { " + statements.get(i) + "; }\n")
                .collect(Collectors.joining("", HEADER, "}"));
        JavaFileObject file = new SimpleJavaFileObject(URI.create("string:///Probe.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }
        };
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<String> options = List.of("-proc:none", "-Xmaxerrs", "1000", "-cp", System.getProperty("java.class.path"));
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        try {
            ((JavacTask) javac.getTask(null, null, diagnostics, options, null, List.of(file))).analyze();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .map(diagnostic -> statements.get((int) diagnostic.getLineNumber() - 2))
                .distinct()
                .toList();
    }
}
