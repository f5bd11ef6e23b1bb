package dev.weft.text;

import static dev.weft.text.testing.MiniatureEncoders.TEXTS;
import static dev.weft.text.testing.MiniatureEncoders.assertClose;
import static dev.weft.text.testing.MiniatureEncoders.expected;
import static dev.weft.text.testing.MiniatureEncoders.folder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.array.BlockFormat;
import dev.weft.nn.Initializer;
import dev.weft.nn.Lora;
import dev.weft.nn.Mode;
import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainableModelTest {
    @TempDir
    Path saved;

    @ParameterizedTest
    @ValueSource(strings = {"bert", "mpnet", "modernbert-mean"})
    void paddedTextsGiveTheLogitsOfTransformers(String name) throws IOException {
        float[][] rows = expected(name, "texts");
        List<String> labels = List.of("a", "b", "c", "d", "e").subList(0, rows[0].length);
        FloatBuffer joined = FloatBuffer.allocate(rows.length * labels.size());
        Arrays.stream(rows).forEach(joined::put);
        TrainableEncoder model = TrainableEncoder.forTexts(folder(name), labels, Initializer.seeded(0));
        assertThat(run(model, Mode.EVALUATION)).containsExactly(joined.array(), within(1e-4f));
    }

    @Test
    void dropsOutInTrainingAlone() throws IOException {
        TrainableEncoder model = TrainableEncoder.pretrained(folder("distilbert"));
        float[] dropped = run(model, Mode.TRAINING);
        assertThat(dropped).doesNotContain(Float.NaN).isNotEqualTo(run(model, Mode.EVALUATION));
    }

    @Test
    void anEmbedderIsSavedWithItsModules() throws IOException {
        TrainableEncoder model = TrainableEncoder.pretrained(folder("sentence"));
        model.save(saved);
        assertClose(Embedder.load(saved).embed(TEXTS), expected("sentence", "embeddings"), 1e-4f);
        new Lora(2).applyTo(model, Initializer.seeded(0));
        assertThatThrownBy(() -> model.save(saved)).hasMessageContaining("Merge it first");
    }

    @Test
    void aDecoderIsSavedForGenerating() throws IOException {
        Path original = MiniatureDecoders.path("chat");
        TrainableDecoder.pretrained(original).save(saved);
        assertThat(TrainableDecoder.pretrained(saved).snapshot())
                .isEqualTo(TrainableDecoder.pretrained(original).snapshot());
        assertThat(LanguageModel.load(saved).tokenizer().chatTemplate()).isPresent();
        assertThatThrownBy(() -> TrainableDecoder.pretrained(MiniatureDecoders.path("chat.gguf"), BlockFormat.Q8_0))
                .hasMessageContaining("Train the model's own folder");
    }

    private static float[] run(TrainableModel model, Mode mode) {
        Graph g = new Graph();
        g.output("y", model.forward(model.inputs(g), mode));
        return g.compile().run(model.batch(TEXTS)).get("y").toFloatArray();
    }
}
