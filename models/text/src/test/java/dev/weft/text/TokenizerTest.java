package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenizerTest {
    static List<String> miniatures() throws IOException {
        return TokenizerCases.miniatureNames();
    }

    private static List<String> texts() throws IOException {
        return TokenizerCases.strings(TokenizerCases.recorded().get("texts"));
    }

    /** {@link TokenizerOracleTest} shows the expected tokens behind a checksum. */
    @ParameterizedTest
    @MethodSource("miniatures")
    void givesTheResultsThatTokenizersRecorded(String name) throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature(name);
        ByteBuffer checksums = ByteBuffer.wrap(Base64.getDecoder()
                .decode(TokenizerCases.recorded().get("checksums").get(name).asString()));
        for (List<String> input : TokenizerCases.inputs(texts())) {
            String actual = TokenizerCases.describe(tokenizer, input);
            CRC32 checksum = new CRC32();
            checksum.update(actual.getBytes(StandardCharsets.UTF_8));
            assertThat((int) checksum.getValue())
                    .as("%s gave %s", input, actual)
                    .isEqualTo(checksums.getInt());
        }
        assertThat(checksums.remaining()).isZero();
    }

    @ParameterizedTest
    @MethodSource("miniatures")
    void decodingTokenByTokenGivesTheWholeText(String name) throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature(name);
        for (String text : texts()) {
            int[] ids = tokenizer.ids(text);
            assertThat(TokenizerCases.streamed(tokenizer, ids)).isEqualTo(tokenizer.decode(ids));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama3", "gemma"})
    void aCharacterIsHeldBackUntilItsLastByte(String name) throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature(name).withoutTemplate();
        int[] ids = tokenizer.ids("\uDBFF\uDFFD");
        assertThat(IntStream.of(ids).mapToObj(tokenizer.decoder()::add)).containsExactly("", "", "", "\uDBFF\uDFFD");
        assertThat(TokenizerCases.streamed(tokenizer, Arrays.copyOf(ids, 1))).isEqualTo("\uFFFD");
    }

    @Test
    void offsetsIndexTheJavaStringEvenWhereItIsBroken() throws IOException {
        String text = "😀 \uD83D fox";
        Encoding encoding = TokenizerCases.miniature("bert").encode(text);
        assertThat(encoding).hasToString("[<s>, 😀, Fox, </s>]");
        assertThat(text.substring(encoding.start(1), encoding.end(1))).isEqualTo("😀");
        assertThat(text.substring(encoding.start(2), encoding.end(2))).isEqualTo("fox");
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama3", "llama2", "albert"})
    void theSpellingOfASpecialTokenCanStayText(String name) throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature(name).withoutTemplate();
        for (String text : List.of("a</s>b<|im_start|>", "<s>", "<unk>")) {
            assertThat(IntStream.of(tokenizer.ids(text))).anyMatch(tokenizer::isSpecial);
            int[] ids = tokenizer.withSpecialTokensAsText().ids(text);
            assertThat(IntStream.of(ids)).noneMatch(tokenizer::isSpecial);
            assertThat(tokenizer.decode(ids)).isEqualTo(text);
        }
    }

    @Test
    void truncationIsReportedOrRefused() throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature("bert");
        Encoding cut = tokenizer.truncatedTo(7, Truncation.ONLY_SECOND).encode("a b c", "d e f");
        assertThat(cut).hasToString("[<s>, a, b, c, </s>, d, </s>]");
        assertThat(cut.droppedTokens()).isEqualTo(2);
        assertThat(tokenizer.truncatedTo(7, Truncation.ONLY_FIRST).encode("a b c", "d e f"))
                .hasToString("[<s>, a, </s>, d, e, f, </s>]");
        assertThat(tokenizer.truncatedTo(5).encode("a b c").truncated()).isFalse();
        assertThatThrownBy(
                        () -> tokenizer.truncatedTo(6, Truncation.ONLY_SECOND).encode("a b c", "d"))
                .hasMessageContaining("ONLY_SECOND cannot fit");
        assertThatThrownBy(() -> tokenizer.truncatedTo(1)).hasMessageContaining("template alone has 2");
    }

    /** Work that is quadratic in 130,000 characters would not end. */
    @ParameterizedTest
    @ValueSource(strings = {"bert", "roberta", "patterns", "llama2", "deberta"})
    void oneHugeWordIsTokenized(String name) throws IOException {
        Tokenizer tokenizer = TokenizerCases.miniature(name).withoutTemplate();
        for (String unit : List.of("a", "7", "\t", "\u0301\u0323")) {
            String text = "x" + unit.repeat((1 << 17) / unit.length()) + "x";
            Encoding encoding = tokenizer.encode(text);
            assertThat(encoding.end(encoding.size() - 1)).isEqualTo(text.length());
        }
    }

    @Test
    void threadsShareATokenizer() throws IOException {
        List<String> texts =
                Collections.nCopies(8, texts()).stream().flatMap(List::stream).toList();
        assertThat(texts.parallelStream()
                        .map(TokenizerCases.miniature("qwen")::ids)
                        .toArray(int[][]::new))
                .isEqualTo(texts.stream()
                        .map(TokenizerCases.miniature("qwen")::ids)
                        .toArray(int[][]::new));
    }
}
