package dev.weft.conformance.training;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.io.Safetensors;
import dev.weft.io.WeftFile;
import dev.weft.nn.Embedding;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.nn.LoadReport;
import dev.weft.nn.Parameter;
import dev.weft.optim.Sgd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints as other frameworks save them, and the states of a saved graph. */
class LoadingWeightsTest {
    private static final NdArray TABLE = NdArray.of(new float[] {1, -2, 0.5f, 4, 0.25f, 8}, 3, 2);
    private static final NdArray MATRIX = NdArray.of(new float[] {1, 2, 3, 4}, 2, 2);
    private static final NdArray BIAS = NdArray.of(new float[] {-1, 1}, 2);

    @TempDir
    Path folder;

    private final Tied model = new Tied();

    private static final class Tied extends Layer {
        final Embedding<?> table = child("table", new Embedding<>(3, 2, Initializer.seeded(0)));
        final Linear<?, ?> mix = child("mix", new Linear<>(2, 2, Initializer.seeded(1)));
        final Parameter head = parameter("head.weight", table.weight());

        Tensor logits(Tensor ids) {
            return head.project(mix.forward(table.forward(ids)));
        }
    }

    @Test
    void takesShardsOf16BitsWithOneOfTwoTiedNames() throws IOException {
        Safetensors.write(folder.resolve("a.safetensors"), Map.of("table.weight", TABLE.cast(BF16)));
        Safetensors.write(folder.resolve("b.safetensors"), Map.of("mix.weight", MATRIX.cast(F16), "mix.bias", BIAS));
        Files.writeString(folder.resolve("model.safetensors.index.json"), """
                {"weight_map": {"table.weight": "a.safetensors", "mix.weight": "b.safetensors", "mix.bias": "b.safetensors"}}
                """);
        model.load(folder);
        assertThat(model.snapshot())
                .isEqualTo(Map.of("table.weight", TABLE, "head.weight", TABLE, "mix.weight", MATRIX, "mix.bias", BIAS));
        assertThat(model.parameters()).hasSize(3);
    }

    @Test
    void followsAFilesOwnNoteOfATie() throws IOException {
        Path file = folder.resolve("tied.safetensors");
        Safetensors.write(file, Map.of("other", TABLE), Map.of("weight", "other"));
        assertThat(model.table.loadPart(file).missing()).isEmpty();
        assertThat(model.snapshot()).containsEntry("table.weight", TABLE);
    }

    @Test
    void aRefusalChangesNothing() {
        Map<String, NdArray> before = model.snapshot();
        Map<String, NdArray> values = new HashMap<>(before);
        values.put("mix.bias", BIAS);
        values.put("head.weight", TABLE);
        assertThatThrownBy(() -> model.load(values)).hasMessageContaining("are one weight in this model");
        values.put("table.weight", TABLE.cast(F64));
        assertThatThrownBy(() -> model.load(values)).hasMessageContaining("holds f32[3, 2], not f64[3, 2]");
        assertThatThrownBy(() -> model.load(Map.of("mix.bias", BIAS))).hasMessageContaining("use loadPart");
        assertThatThrownBy(() -> model.loadPart(Map.of("bias", BIAS))).hasMessageContaining("Not one fits");
        assertThatThrownBy(() -> model.load(folder)).hasMessageContaining("neither one safetensors file");
        assertThat(model.snapshot()).isEqualTo(before);
    }

    @Test
    void loadsAPartAndReportsTheRest() throws IOException {
        Path file = folder.resolve("weights.safetensors");
        Safetensors.write(file, Map.of("net.mix.weight", MATRIX, "net.mix.bias", TABLE, "net.pooler", BIAS));
        assertThat(model.loadPart(file, name -> name.substring("net.".length())))
                .isEqualTo(
                        new LoadReport(List.of("head.weight", "table.weight"), List.of("pooler"), List.of("mix.bias")));
        assertThat(model.snapshot()).containsEntry("mix.weight", MATRIX);
    }

    @Test
    void aSavedStepsStatesAreListedReadAndReset() throws IOException {
        model.freeze(name -> name.endsWith("bias"));
        Graph g = new Graph();
        Tensor ids = g.input("ids", I32, 2);
        Tensor loss = Losses.crossEntropy(model.logits(ids), ids).untyped();
        new Sgd(0.1).build(model.parameters()).minimize(loss);
        g.output("loss", loss);
        WeftFile.write(folder.resolve("step.weft"), g);

        Graph loaded = WeftFile.read(folder.resolve("step.weft"));
        Map<String, State<Tensor>> states = loaded.states();
        assertThat(states).containsKeys("table.weight", "mix.weight", "mix.bias", "optimizer.step");
        Map<String, NdArray> saved = State.snapshotAll(states);
        assertThat(saved)
                .containsAllEntriesOf(
                        State.snapshotAll(Map.of("mix.weight", model.states().get("mix.weight"))));

        Program step = loaded.compile();
        Map<String, NdArray> batch = Map.of("ids", NdArray.of(new int[] {0, 2}, 2));
        Map<String, NdArray> first = step.run(batch);
        assertThat(step.run(batch)).isNotEqualTo(first);
        assertThat(states.get("mix.bias").snapshot()).isEqualTo(saved.get("mix.bias"));
        State.setAll(states, saved);
        assertThat(step.run(batch)).isEqualTo(first);
    }

    @Test
    void statesOfOneNameAreAllListed() {
        Graph g = new Graph();
        g.output("sum", g.read(State.of("x", BIAS)).add(g.read(State.of("x", NdArray.zeros(F32, 2)))));
        assertThat(g.states()).containsOnlyKeys("x", "x#2");
    }
}
