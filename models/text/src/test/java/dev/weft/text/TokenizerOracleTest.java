package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.text.internal.folder.Config;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids, types, offsets, words and decoded text against Hugging Face's libraries, on seeded strings. */
class TokenizerOracleTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "google-bert/bert-base-uncased",
                "google-bert/bert-base-cased",
                "sentence-transformers/all-mpnet-base-v2",
                "FacebookAI/roberta-base",
                "FacebookAI/xlm-roberta-base",
                "openai-community/gpt2",
                "google-t5/t5-small",
                "HuggingFaceTB/SmolLM2-135M-Instruct",
                "answerdotai/ModernBERT-base",
                "albert/albert-base-v2",
                "openai/whisper-tiny",
                "HuggingFaceTB/SmolLM3-3B"
            })
    void aPublishedFileGivesWhatTokenizersDoes(String name) throws Exception {
        compare(10_000, List.of(RealModels.folder(name, "tokenizer.json").resolve("tokenizer.json")));
    }

    @Test
    void theMiniaturesGiveWhatTokenizersDoes() throws Exception {
        compare(
                3_000,
                TokenizerCases.miniatureNames().stream()
                        .map(name -> TokenizerCases.MINIATURES.resolve(name + ".json"))
                        .toList());
    }

    @Test
    void aPublishedFolderGivesWhatTransformersDoes() throws Exception {
        compare(
                500,
                Stream.of(
                                "dslim/bert-base-NER",
                                "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
                                "sentence-transformers/all-mpnet-base-v2",
                                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                                "FacebookAI/roberta-base",
                                "google-t5/t5-small",
                                "openai-community/gpt2",
                                "answerdotai/ModernBERT-base")
                        .map(name -> RealModels.folder(name, "tokenizer_config.json"))
                        .toList());
    }

    private static void compare(int count, List<Path> tokenizers) throws Exception {
        Path results = PythonOracle.run(
                "tests/oracles/tokenizer_cases.py",
                Stream.concat(Stream.of(count), tokenizers.stream()).toArray());
        List<List<String>> inputs =
                TokenizerCases.inputs(TokenizerCases.strings(Config.read(results.resolve("texts.json"))));
        List<String> failures = new ArrayList<>();
        for (int number = 0; number < tokenizers.size(); number++) {
            Tokenizer tokenizer = Tokenizer.load(tokenizers.get(number));
            List<String> expected = TokenizerCases.strings(Config.read(results.resolve(number + ".json")));
            assertThat(expected).hasSameSizeAs(inputs);
            List<String> wrong = new ArrayList<>();
            for (int i = 0; i < inputs.size(); i++) {
                String actual = TokenizerCases.describe(tokenizer, inputs.get(i));
                if (!actual.equals(expected.get(i))) {
                    wrong.add(inputs.get(i) + "\n  expected " + expected.get(i) + "\n  but got  " + actual);
                }
            }
            Path path = tokenizers.get(number);
            wrong.stream()
                    .min(Comparator.comparingInt(String::length))
                    .ifPresent(
                            shortest -> failures.add(path + " differs on " + wrong.size() + ", such as " + shortest));
        }
        assertThat(failures).isEmpty();
    }
}
