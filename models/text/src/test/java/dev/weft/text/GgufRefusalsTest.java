package dev.weft.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** GGUF files that are damaged, too large or of an unknown kind are refused by name, before any weight is read. */
class GgufRefusalsTest {
    /** Raise it with {@code -Dweft.mutations=N} for a longer search. */
    private static final String MUTATIONS = System.getProperty("weft.mutations", "400");

    private final Path folder;
    private final byte[] good;

    GgufRefusalsTest(@TempDir Path folder) throws IOException {
        this.folder = folder;
        this.good = Files.readAllBytes(MiniatureDecoders.path("chat.gguf"));
    }

    @Test
    void unknownKindsAreNamed() {
        assertRefused(
                edit().put(after(good, "general.architecture") + 12, "mamba".getBytes(US_ASCII)),
                "'general.architecture' is mamba");
        int type = after(good, "blk.1.ffn_up.weight") + 4 + 2 * 8;
        assertRefused(edit().putInt(type, 23), "'blk.1.ffn_up.weight' has the block type IQ4_XS");
        assertRefused(edit().putInt(type, 77), "has the block type 77");
        assertRefused(edit().putInt(4, 1), "of version 1");
        assertRefused(edit().putInt(4, 3 << 24), "big-endian");
        assertRefused(edit().putInt(after(good, "rope.dimension_count") + 4, 4), "'llama.rope.dimension_count' is 4");
    }

    @Test
    void damageIsNamed() {
        int shape = after(good, "blk.1.ffn_up.weight") + 4;
        assertRefused(ByteBuffer.wrap("version https://git-lfs".getBytes(US_ASCII)), "is not a GGUF file");
        assertRefused(ByteBuffer.allocate(0), "is not a GGUF file");
        assertRefused(ByteBuffer.wrap(Arrays.copyOf(good, 3000)), "it ends within its header");
        assertRefused(ByteBuffer.wrap(Arrays.copyOf(good, good.length - 100)), "it ends within '");
        assertRefused(edit().putLong(8, 1L << 40), "it claims 1099511627776 tensors");
        assertRefused(edit().putLong(after(good, "tokenizer.ggml.tokens") + 8, 1L << 30), "it ends within its header");
        assertRefused(edit().putLong(shape, 33), "not made of whole blocks");
        assertRefused(edit().putLong(shape, 1L << 62), "at most 2^31 - 9 values");
        assertRefused(edit().putLong(shape + 2 * 8 + 4, 0), "overlaps another tensor");
        assertRefused(edit().putInt(after(good, "block_count") + 4, 1 << 30), "1073741824 layers");
    }

    @Test
    void aSplitModelIsReadFromItsFirstPart() throws IOException {
        Path first = MiniatureDecoders.path("split/chat-00001-of-00002.gguf");
        GenerationOptions brief = GenerationOptions.defaults().maxTokens(5);
        List<Integer> whole = LanguageModel.load(MiniatureDecoders.path("chat.gguf"))
                .generate("a", brief)
                .ids();
        assertThat(LanguageModel.load(MiniatureDecoders.path("split"))
                        .generate("a", brief)
                        .ids())
                .isEqualTo(whole);
        assertThat(Tokenizer.load(MiniatureDecoders.path("split")).ids("soon"))
                .isEqualTo(Tokenizer.load(first).ids("soon"));
        assertThatThrownBy(() -> LanguageModel.load(first.resolveSibling("chat-00002-of-00002.gguf")))
                .hasMessageContaining("Give the first");
        Path alone = Files.copy(first, folder.resolve(first.getFileName()));
        assertThatThrownBy(() -> LanguageModel.load(alone))
                .hasMessageContaining("chat-00002-of-00002.gguf: no such file");
    }

    @Test
    void mutationsAndOversizedModelsGiveAResultOrARefusalInASmallHeap() throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx96m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dweft.root=" + System.getProperty("weft.root"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        GgufMutator.class.getName(),
                        folder.toString(),
                        MUTATIONS)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES))
                    .as("no load hangs")
                    .isTrue();
            assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    /** Returns where a name first ends in a file. */
    static int after(byte[] file, String name) {
        int start = new String(file, ISO_8859_1).indexOf(name);
        assertThat(start).as(name).isPositive();
        return start + name.length();
    }

    private ByteBuffer edit() {
        return ByteBuffer.wrap(good.clone()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void assertRefused(ByteBuffer file, String cause) {
        assertThatThrownBy(() -> LanguageModel.load(Files.write(folder.resolve("bad.gguf"), file.array())))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("bad.gguf")
                .hasMessageContaining(cause);
    }
}
