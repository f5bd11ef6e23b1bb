package dev.weft.conformance.training;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.AttentionOptions;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.SharedConstant;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.NdArray;
import dev.weft.io.Safetensors;
import dev.weft.nn.BatchNorm;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.nn.Lora;
import dev.weft.nn.LoraAdapter;
import dev.weft.nn.Mode;
import dev.weft.nn.MultiHeadAttention;
import dev.weft.nn.Parameter;
import dev.weft.optim.Sgd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoraTest {
    private static final NdArray INPUT = Initializer.seeded(1).normal(1, 5, 32);

    @TempDir
    Path folder;

    private final Network model = new Network();

    private static final class Network extends Layer {
        final Initializer init = Initializer.seeded(0);
        final MultiHeadAttention attention = child("attention", new MultiHeadAttention(32, 2, init));
        final Parameter widen = parameter(
                "widen.weight",
                Parameter.pretrained(SharedConstant.of(init.normal(0.2, 32, 64)))
                        .asMatrix(Parameter.Layout.IN_OUT));
        final Linear<?, ?> head = child("head", new Linear<>(64, 3, init));

        Tensor forward(Graph g) {
            Tensor x = g.input("x", F32, 5, 32);
            return head.forward(widen.project(attention.forward(x, x.tanh(), x, AttentionOptions.defaults()))
                    .tanh());
        }

        float[] predict() {
            Graph g = new Graph();
            g.output("y", forward(g));
            return g.compile().run(Map.of("x", INPUT)).get("y").toFloatArray();
        }

        void train() {
            Graph g = new Graph();
            new Sgd(0.1).build(parameters()).minimize(forward(g).sub(1).square().mean());
            Program step = g.compile();
            for (int i = 0; i < 3; i++) {
                step.run(Map.of("x", INPUT));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"f32", "bf16", "q8_0"})
    void startsAsTheModelTrainsTheAdapterAloneAndMerges(String storage) {
        float[] original = model.predict();
        Lora lora = new Lora(2).alpha(6).targets("in_proj", "widen");
        lora = storage.equals("bf16")
                ? lora.frozenAs(BF16)
                : storage.equals("q8_0") ? lora.frozenAs(BlockFormat.Q8_0) : lora;
        LoraAdapter adapter = lora.applyTo(model, Initializer.seeded(2));
        float[] wrapped = model.predict();
        assertThat(wrapped).containsExactly(original, within(storage.equals("f32") ? 1e-6f : 1e-2f));
        assertThat(model.parameters())
                .containsOnlyKeys(
                        "widen.lora_A.weight",
                        "widen.lora_B.weight",
                        "attention.in_proj.lora_A.weight",
                        "attention.in_proj.lora_B.weight");

        NdArray frozen = model.snapshot().get("widen.weight");
        model.train();
        float[] tuned = model.predict();
        assertThat(Math.abs(tuned[0] - wrapped[0])).isGreaterThan(0.01f);
        assertThat(model.snapshot()).containsEntry("widen.weight", frozen);

        adapter.merge();
        assertThat(model.predict()).containsExactly(tuned, within(1e-5f));
        assertThat(model.names()).isEqualTo(new Network().names());
        assertThat(model.parameters().keySet())
                .isEqualTo(new Network().parameters().keySet());
        assertThatThrownBy(adapter::merge).hasMessageContaining("has been merged");
    }

    @Test
    void anAdapterIsSavedWithTheModulesThatTrainWhole() throws IOException {
        LoraAdapter adapter = new Lora(2).alpha(3).alsoTrain("head").applyTo(model, Initializer.seeded(2));
        assertThat(adapter.products()).containsExactly("widen", "attention.in_proj", "attention.out_proj");
        model.train();
        adapter.save(folder);
        assertThat(Safetensors.read(folder.resolve("adapter_model.safetensors")).arrays())
                .hasSize(8)
                .containsKeys("base_model.model.widen.lora_A.weight", "base_model.model.head.bias");

        Network fresh = new Network();
        Lora.load(fresh, folder);
        assertThat(fresh.predict()).containsExactly(model.predict());
        assertThat(fresh.parameters().keySet()).isEqualTo(model.parameters().keySet());

        Linear<?, ?> other = new Linear<>(2, 2, Initializer.seeded(0));
        assertThatThrownBy(() -> Lora.load(other, folder)).hasMessageContaining("is no adapter for this model");
        assertThat(other.parameters()).containsOnlyKeys("weight", "bias");

        Path config = folder.resolve("adapter_config.json");
        Files.writeString(config, Files.readString(config).replaceFirst("\\{", "{\"use_dora\": true,"));
        assertThatThrownBy(() -> Lora.load(new Network(), folder)).hasMessageContaining("sets use_dora");
    }

    private static final class Classifier extends Layer {
        final Initializer init = Initializer.seeded(0);
        final Linear<?, ?> body = child("body", new Linear<>(32, 4, init));
        final BatchNorm norm = child("norm", new BatchNorm(4, init));

        Classifier withNewHead() {
            parameter("head.weight", Parameter.of(init.normal(1, 2, 4)).asNewHead());
            return this;
        }
    }

    @Test
    void aModuleThatTrainsWholeIsSavedWithItsRunningValues() throws IOException {
        Classifier tuned = new Classifier();
        LoraAdapter adapter = new Lora(2).alsoTrain("norm").applyTo(tuned, tuned.init);
        Graph g = new Graph();
        g.output("y", tuned.norm.forward(tuned.body.forward(g.constant(INPUT)), Mode.TRAINING));
        g.compile().run(Map.of());
        adapter.save(folder);

        Classifier fresh = new Classifier();
        Lora.load(fresh, folder);
        assertThat(fresh.snapshot()).isEqualTo(tuned.snapshot());
        assertThat(fresh.parameters())
                .containsOnlyKeys("body.lora_A.weight", "body.lora_B.weight", "norm.weight", "norm.bias");
    }

    @Test
    void aNewHeadTrainsUnderAnAdapterThatWasSavedWithoutOne() throws IOException {
        new Lora(2).applyTo(new Classifier(), Initializer.seeded(2)).save(folder);
        Classifier headed = new Classifier().withNewHead();
        Lora.load(headed, folder).save(folder);
        assertThat(headed.parameters()).containsOnlyKeys("body.lora_A.weight", "body.lora_B.weight", "head.weight");
        assertThat(Safetensors.read(folder.resolve("adapter_model.safetensors")).arrays())
                .containsKey("base_model.model.head.weight");
    }

    @Test
    void refusesWhatWouldTrainNothing() {
        assertThatThrownBy(() -> new Lora(2).targets("proj").applyTo(model, Initializer.seeded(0)))
                .hasMessageContaining("no product 'proj'. Its products end in [widen, in_proj, out_proj, head]");
        assertThatThrownBy(() -> model.unfreeze(name -> false)).hasMessageContaining("no parameter has such a name");
        new Lora(2).applyTo(model, Initializer.seeded(0));
        assertThatThrownBy(() -> new Lora(2).applyTo(model, Initializer.seeded(0)))
                .hasMessageContaining("has an adapter already");
    }
}
