package dev.weft.samples.embed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected ids come from Hugging Face's tokenizers, through tests/fixtures/wordpiece.py. */
class WordPieceTest {
    private static WordPiece fromJson;
    private static WordPiece fromWordList;

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        Path json = folder.resolve("tokenizer.json");
        try (InputStream in = WordPieceTest.class.getResourceAsStream("/all-minilm-l6-v2-tokenizer.json")) {
            Files.copy(in, json);
        }
        fromJson = WordPiece.load(json);
        Map<Integer, String> words = new TreeMap<>();
        TokenizerFile.read(json).vocabulary().forEach((word, id) -> words.put(id, word));
        fromWordList = WordPiece.load(Files.write(folder.resolve("vocab.txt"), words.values()));
    }

    @ParameterizedTest
    @CsvFileSource(resources = "wordpiece.tsv", delimiter = '\t', ignoreLeadingAndTrailingWhitespace = false)
    void agreesWithTokenizers(int limit, String encoded, String ids) {
        String sentence = encoded == null ? "" : URLDecoder.decode(encoded, StandardCharsets.UTF_8);
        int[] expected =
                Arrays.stream(ids.split(" ")).mapToInt(Integer::parseInt).toArray();
        assertThat(fromJson.encode(sentence, limit)).containsExactly(expected);
        assertThat(fromWordList.encode(sentence, limit)).containsExactly(expected);
    }

    @Test
    void aWordListWithCapitalsKeepsCaseAndAccents(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("vocab.txt"), "[UNK]\r\n[CLS]\r\n[SEP]\r\nCaf\r\ncaf\r\n##é\r\n##e\r\n");
        assertThat(WordPiece.load(file).encode("Café cafe", 9)).containsExactly(1, 3, 5, 4, 6, 2);
    }

    @ParameterizedTest
    @CsvSource({"'{\"model\": {\"type\": \"BPE\"}}',WordPiece", "'{\"model\": {',JSON"})
    void refusesOtherFiles(String text, String cause, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("tokenizer.json"), text);
        assertThatThrownBy(() -> WordPiece.load(file))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause);
    }
}
