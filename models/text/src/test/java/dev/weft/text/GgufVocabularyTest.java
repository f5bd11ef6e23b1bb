package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.tokenizer.GgufVocabulary;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GgufVocabularyTest {
    private static Tokenizer tokenizer(Map<?, ?> entries) {
        Map<String, Object> metadata = new HashMap<>();
        entries.forEach((key, value) -> metadata.put("tokenizer.ggml." + key, value));
        return new Tokenizer(GgufVocabulary.read(new GgufFile(Path.of("model.gguf"), metadata, Map.of())));
    }

    @ParameterizedTest
    @CsvSource({
        "llama3, llama-bpe",
        "qwen, qwen2",
        "openai-community/gpt2, gpt-2",
        "HuggingFaceTB/SmolLM2-135M-Instruct, smollm",
        "HuggingFaceTB/SmolLM3-3B, smaug-bpe"
    })
    void aConvertedVocabularyGivesTheIdsOfItsOriginal(String name, String preTokenizer) throws IOException {
        Path file = name.contains("/")
                ? RealModels.folder(name, "tokenizer.json").resolve("tokenizer.json")
                : TokenizerCases.MINIATURES.resolve(name + ".json");
        Tokenizer original = Tokenizer.load(file).withoutTemplate();
        Config json = Config.read(file);
        List<Integer> types = new ArrayList<>(Collections.nCopies(original.size(), 1));
        json.get("added_tokens")
                .elements()
                .forEach(token ->
                        types.set(token.get("id").asInt(), token.get("special").asBoolean(false) ? 3 : 4));
        List<String> merges = json.get("model").get("merges").elements().stream()
                .map(merge -> merge.isString() ? merge.asString() : String.join(" ", TokenizerCases.strings(merge)))
                .toList();
        List<String> tokens =
                IntStream.range(0, original.size()).mapToObj(original::token).toList();
        Tokenizer converted = tokenizer(
                Map.of("model", "gpt2", "pre", preTokenizer, "tokens", tokens, "token_type", types, "merges", merges));
        for (String text : TokenizerCases.strings(TokenizerCases.recorded().get("texts"))) {
            // GGUF does not record the options of the miniatures' added tokens.
            String plain = text.replaceAll("<mask>|\\[SEP]|Fox", "");
            assertThat(converted.ids(plain)).as(plain).isEqualTo(original.ids(plain));
            assertThat(converted.decode(converted.ids(plain))).isEqualTo(original.decode(original.ids(plain)));
        }
    }

    @Test
    void aVocabularyWithScoresGivesTheIdsOfSentencePiece() throws Exception {
        Map<String, Object> results = JSON.std.mapFrom(PythonOracle.run("tests/oracles/sentencepiece_ids.py")
                .resolve("results.json")
                .toFile());
        Tokenizer tokenizer = tokenizer((Map<?, ?>) Objects.requireNonNull(results.get("metadata")))
                .withSpecialTokensAsText();
        Map<?, ?> expected = (Map<?, ?>) Objects.requireNonNull(results.get("ids"));
        assertThat(expected).isNotEmpty();
        expected.forEach((text, ids) -> assertThat(
                        IntStream.of(tokenizer.ids(text.toString())).boxed().toList())
                .as("%s", text)
                .isEqualTo(ids));
    }

    @Test
    void whatIsUnknownOrDamagedIsRefusedByItsKey() {
        List<String> tokens = List.of("a", "b");
        assertThatThrownBy(() -> tokenizer(Map.of("model", "rwkv", "tokens", tokens)))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll("tokenizer.ggml.model", "rwkv");
        assertThatThrownBy(() -> tokenizer(Map.of("model", "gpt2", "pre", "falcon", "tokens", tokens)))
                .hasMessageContainingAll("tokenizer.ggml.pre", "falcon");
        assertThatThrownBy(() -> tokenizer(Map.of("model", "llama", "tokens", tokens, "scores", List.of(1.0))))
                .hasMessageContaining("scores has 1 elements for 2 tokens");
        assertThatThrownBy(() -> tokenizer(Map.of("model", "llama", "tokens", tokens, "bos_token_id", 2L)))
                .hasMessageContaining("bos_token_id is 2");
        assertThatThrownBy(() -> tokenizer(Map.of("model", "gpt2", "tokens", List.of(1L))))
                .hasMessageContaining("tokens must hold a string");
    }
}
