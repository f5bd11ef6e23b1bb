package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenizerFilesTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static String miniature(String name) throws IOException {
        return Files.readString(TokenizerCases.MINIATURES.resolve(name + ".json"));
    }

    @Test
    void aFolderWithOnlyAWordListIsBerts() throws IOException {
        write("vocab.txt", "\uFEFF[PAD]\r\n[UNK]\r\n[CLS]\r\n[SEP]\r\n[MASK]\r\ncat\r\nCat\r\n##s\r\n");
        assertThat(Tokenizer.load(folder).encode("Cats [MASK]")).hasToString("[[CLS], cat, ##s, [MASK], [SEP]]");
        write(
                "tokenizer_config.json",
                "{\"do_lower_case\": false, \"model_max_length\": 4, \"truncation_side\": \"left\"}");
        write("added_tokens.json", "{\"zebra\": 8}");
        Tokenizer tokenizer = Tokenizer.load(folder);
        assertThat(tokenizer.ids("Cats zebra")).containsExactly(2, 6, 7, 8, 3);
        assertThat(tokenizer.truncatedTo(tokenizer.maxLength().orElseThrow()).ids("Cats zebra"))
                .containsExactly(2, 7, 8, 3);
        assertThat(tokenizer.specialId("pad")).hasValue(0);
    }

    @Test
    void aFolderWithMergesFollowsItsModelsFamily() throws IOException {
        write("vocab.json", "{\"<s>\": 0, \"</s>\": 1, \"a\": 2, \"Ġ\": 3, \"Ġa\": 4, \"<|endoftext|>\": 5}");
        write("merges.txt", "#version: 0.2\nĠ a\n");
        assertThat(Tokenizer.load(folder).ids("a a<|endoftext|>")).containsExactly(2, 4, 5);
        write("config.json", "{\"model_type\": \"roberta\"}");
        write("tokenizer_config.json", "{\"add_prefix_space\": true}");
        assertThat(Tokenizer.load(folder).ids("a a")).containsExactly(0, 4, 4, 1);
        write("config.json", "{\"model_type\": \"marian\"}");
        assertThatThrownBy(() -> Tokenizer.load(folder)).hasMessageContainingAll("marian", "save_pretrained");
    }

    @Test
    void aFoldersSettingsOverrideItsTokenizerFile() throws IOException {
        Path file = write("tokenizer.json", "\uFEFF" + miniature("bert"));
        write(
                "tokenizer_config.json",
                "{\"do_lower_case\": false, \"model_max_length\": 1e30, \"additional_special_tokens\": [\"[Q]\"]}");
        assertThat(Tokenizer.load(file).encode("A")).hasToString("[<s>, a, </s>]");
        assertThat(Tokenizer.load(folder).encode("A[Q]")).hasToString("[<s>, <unk>, [Q], </s>]");
        assertThat(Tokenizer.load(folder).maxLength()).isEmpty();
    }

    @Test
    void llamaWithoutItsLegacyPutsNoSpaceAfterASpecialToken() throws IOException {
        write("tokenizer.json", miniature("llama2"));
        assertThat(Tokenizer.load(folder).decode(Tokenizer.load(folder).ids("a</s>b")))
                .isEqualTo("a b");
        write("tokenizer_config.json", "{\"tokenizer_class\": \"LlamaTokenizer\", \"legacy\": false}");
        assertThat(Tokenizer.load(folder).decode(Tokenizer.load(folder).ids("a</s>b")))
                .isEqualTo("ab");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "bert; BertPreTokenizer; UnicodeScripts; UnicodeScripts",
                "bert; \"clean_text\"; \"fold_width\"; normalizer.fold_width",
                "qwen; \"dropout\":null; \"dropout\":0.1; model.dropout",
                "qwen; (?i:; (?>; the group (?>",
                "qwen; {N}; {Emoji}; Emoji",
                "mistral; \"first\"; \"last\"; prepend_scheme"
            })
    void whatIsNotImplementedIsRefusedByName(String name, String known, String unknown, String named)
            throws IOException {
        Path file = write("tokenizer.json", miniature(name).replace(known, unknown));
        assertThatThrownBy(() -> Tokenizer.load(file))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll(file.toString(), named);
    }

    @Test
    void aMissingOrDamagedFileIsNamed() throws IOException {
        assertThatThrownBy(() -> Tokenizer.load(folder)).hasMessageContaining("has no tokenizer.json");
        write("tokenizer.json", miniature("bert").substring(0, 3000));
        assertThatThrownBy(() -> Tokenizer.load(folder)).hasMessageContainingAll("tokenizer.json", "Download");
        write("tokenizer.json", miniature("qwen").replace("\"merges\":[", "\"merges\":[\"no such\","));
        assertThatThrownBy(() -> Tokenizer.load(folder)).hasMessageContainingAll("tokenizer.json", "'no' and 'such'");
        Path other = write("config.json", "{}");
        assertThatThrownBy(() -> Tokenizer.load(other)).hasMessageContaining("not the file of a tokenizer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"patterns", "deberta", "llama2"})
    void aMutatedFileWorksOrIsRefused(String name) throws IOException {
        String original = miniature(name);
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 100; round++) {
            int[] mutated = original.codePoints().toArray();
            mutated[random.nextInt(3000)] = "019-aA/[(\\".charAt(random.nextInt(10));
            try {
                Tokenizer tokenizer = Tokenizer.load(write("tokenizer.json", new String(mutated, 0, mutated.length)));
                tokenizer.decode(tokenizer.encode("ﬁne 1234 <s> é™", "😀").ids());
            } catch (InvalidInputException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 99);
    }
}
