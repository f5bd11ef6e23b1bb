package dev.weft.conformance.cpu;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.conformance.DebuggingConformance;
import dev.weft.error.InvalidInputException;
import dev.weft.io.WeftFile;
import dev.weft.nn.Embedding;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuDebuggingTest extends DebuggingConformance {
    private static final class Tagger extends Layer {
        private final Embedding<?> words = child("words", new Embedding<>(5, 3, Initializer.seeded(0)));
        private final Embedding<?> places = child("places", new Embedding<>(2, 3, Initializer.seeded(0)));

        Tensor forward(Tensor word, Tensor place) {
            return words.forward(word).add(places.forward(place));
        }
    }

    @Test
    void aBadIndexOrLabelNamesItsLayerAndLineInAnyMode() {
        Graph g = new Graph();
        Tensor logits = new Tagger()
                .forward(g.input("word", I32).untyped(), g.input("place", I32).untyped());
        int line = nextLine();
        g.output("loss", Losses.crossEntropy(logits, g.input("label", I32)));

        for (Program program : List.of(g.compile(), g.freeze().compile())) {
            assertThatThrownBy(() -> program.run(indices(5, 0, 0)))
                    .hasMessageContainingAll("index 5", ", in layer 'words' at CpuDebuggingTest$Tagger.forward(");
            assertThatThrownBy(() -> program.run(indices(0, 2, 0))).hasMessageContaining("in layer 'places'");
            assertThatThrownBy(() -> program.run(indices(0, 0, 3)))
                    .hasMessageStartingWith("crossEntropy")
                    .hasMessageEndingWith("(CpuDebuggingTest.java:" + line + ")");
        }
    }

    @Test
    void sizesThatDisagreeNameTheirLineButNoFileKeepsIt(@TempDir Path folder) throws IOException {
        Graph g = new Graph();
        Tensor a = g.input("a", F32, Shape.of(Dim.dynamic("n")));
        int line = nextLine();
        g.output("sum", a.add(g.input("b", F32, Shape.of(Dim.dynamic("m")))));
        Path plain = folder.resolve("plain.weft");
        WeftFile.write(plain, g);
        a.neg().watch("unsaved");
        Path watched = folder.resolve("watched.weft");
        WeftFile.write(watched, g);
        Map<String, NdArray> inputs = Map.of("a", NdArray.zeros(F32, 2), "b", NdArray.zeros(F32, 3));

        assertThatThrownBy(() -> g.compile().run(inputs)).hasMessageEndingWith("(CpuDebuggingTest.java:" + line + ")");
        assertThatThrownBy(() -> WeftFile.read(plain).compile().run(inputs))
                .hasMessageStartingWith("add")
                .hasMessageNotContaining("CpuDebuggingTest");
        assertThat(Files.readAllBytes(watched)).isEqualTo(Files.readAllBytes(plain));
    }

    @Test
    void aWatchPassesThroughCallsAndFreezing() {
        List<NdArray> seen = new ArrayList<>();
        Graph inner = new Graph();
        Tensor x = inner.input("x", F32).untyped();
        x.mul(inner.read(State.of("scale", NdArray.scalar(10f)))).watch(seen::add);
        inner.output("y", x.add(1));
        Graph g = new Graph();
        Map<String, Tensor> once = g.call(inner, Map.of("x", g.input("x", F32)));
        g.output("y", g.call(inner, Map.of("x", once.get("y"))).get("y"));

        assertThat(once).containsOnlyKeys("y");
        for (Graph graph : List.of(g, g.freeze())) {
            seen.clear();
            assertThat(graph.compile().run(Map.of("x", NdArray.scalar(1f)))).isEqualTo(Map.of("y", NdArray.scalar(3f)));
            assertThat(seen).containsExactly(NdArray.scalar(10f), NdArray.scalar(20f));
        }
    }

    @Test
    void aWatchInABodyIsRefusedEvenThroughACall() {
        Graph inner = new Graph();
        inner.output("y", inner.input("x", F32).neg().watch("y"));
        Graph g = new Graph();
        Tensor x = g.input("x", F32).untyped();

        assertThatThrownBy(() -> g.cond(x.gt(0), () -> x.neg().watch("y"), () -> x))
                .hasMessageStartingWith("watch: not possible in the body");
        assertThatThrownBy(() ->
                        g.cond(x.gt(0), () -> g.call(inner, Map.of("x", x)).get("y"), () -> x))
                .hasMessageStartingWith("call: the graph watches a tensor");
    }

    @Test
    void aMistypedOutputNameSaysWhichThereAre() {
        Graph g = new Graph();
        g.output("loss", g.input("x", F32).neg());
        Map<String, NdArray> results = g.compile().run(Map.of("x", NdArray.scalar(1f)));

        for (Map<String, ?> outputs : List.of(results, g.outputs())) {
            assertThatThrownBy(() -> outputs.get("los"))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessage("there is no output 'los'. The outputs are [loss].");
            assertThat(outputs.containsKey("los")).isFalse();
        }
        assertThatThrownBy(() -> g.compile().run(results)).hasMessageContaining("unknown input 'loss'");
    }

    @Override
    protected Device device() {
        return Device.cpu();
    }

    private static int nextLine() {
        return new Throwable().getStackTrace()[1].getLineNumber() + 1;
    }

    private static Map<String, NdArray> indices(int word, int place, int label) {
        return Map.of("word", NdArray.scalar(word), "place", NdArray.scalar(place), "label", NdArray.scalar(label));
    }
}
