package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.BlockFormat;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import dev.weft.text.LanguageModelOptions;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A quantised language model on the GPU, against the CPU, whose tokens the text module holds to those of transformers. */
@Sampled(0.5)
class GenerationTest {
    private static final Path MODEL =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/dev/weft/text/decoders/chat.gguf");

    @ParameterizedTest
    @EnumSource(names = {"Q8_0", "Q4_0"})
    void aQuantisedMiniatureGeneratesTheTokensThatTheCpuDoes(BlockFormat format) throws IOException {
        LanguageModelOptions options = LanguageModelOptions.defaults().quantise(format);
        GenerationOptions greedy = GenerationOptions.defaults().temperature(0).maxTokens(12);
        try (LanguageModel cpu = LanguageModel.load(MODEL, options);
                LanguageModel gpu = LanguageModel.load(MODEL, options.device(TestDevice.get()))) {
            Completion expected = cpu.generate("Once upon a time", greedy);
            assertThat(expected.ids()).hasSize(12);
            assertThat(gpu.generate("Once upon a time", greedy).ids()).isEqualTo(expected.ids());
        }
    }
}
