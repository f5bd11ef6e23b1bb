package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.error.InvalidInputException;
import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Pattern;

/** Loads and runs seeded mutations of good GGUF files, and files that are too large. Any surprise ends the process. */
final class GgufMutator {
    private static final long[] EXTREMES = {
        0,
        1,
        2,
        3,
        8,
        9,
        -1,
        65_536,
        60_000_000,
        Integer.MAX_VALUE,
        1L << 31,
        1L << 32,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        0x7fc00000
    };
    private static final Pattern NAME = Pattern.compile("[a-z][a-z_0-9]*(\\.[a-z_0-9]+)+");

    private final Random random = new Random(20_260_101);
    private final Path file;

    private GgufMutator(Path folder) {
        this.file = folder.resolve("mutant.gguf");
    }

    public static void main(String[] args) throws IOException {
        GgufMutator mutator = new GgufMutator(Path.of(args[0]));
        int count = Integer.parseInt(args[1]);
        mutator.mutate("chat.gguf", count / 2);
        for (String name : List.of("llama3.gguf", "qwen3.gguf", "gemma3.gguf", "gpt2.gguf")) {
            mutator.mutate(name, count / 8);
        }
        mutator.overwhelm();
    }

    private void mutate(String name, int count) throws IOException {
        byte[] good = Files.readAllBytes(MiniatureDecoders.path(name));
        int[] fields = NAME.matcher(new String(good, StandardCharsets.ISO_8859_1))
                .results()
                .filter(found -> found.group().length() > 8)
                .mapToInt(found -> found.end())
                .toArray();
        int accepted = 0;
        for (int i = 0; i < count; i++) {
            Files.write(file, mutation(good, fields));
            accepted += outcome(name.equals("chat.gguf")).isEmpty() ? 1 : 0;
        }
        assertThat(accepted).as("usable mutations of %s", name).isStrictlyBetween(0, count);
    }

    /** Most edits put an extreme number in one of the fields that follow a name. */
    private byte[] mutation(byte[] good, int[] fields) {
        ByteBuffer bytes = ByteBuffer.wrap(good.clone()).order(ByteOrder.LITTLE_ENDIAN);
        int anywhere = random.nextInt(fields[fields.length - 1]);
        int field = fields[random.nextInt(fields.length)] + 4 * (random.nextBoolean() ? 1 : random.nextInt(7));
        long extreme = EXTREMES[random.nextInt(EXTREMES.length)];
        return switch (random.nextInt(8)) {
            case 0 -> Arrays.copyOf(good, random.nextInt(good.length));
            case 1 ->
                bytes.put(anywhere, good, anywhere + 1, good.length - anywhere - 1)
                        .array();
            case 2, 3 ->
                bytes.put(anywhere, (byte) (good[anywhere] ^ (1 << random.nextInt(8))))
                        .array();
            case 4 -> bytes.putLong(field, extreme).array();
            default -> bytes.putInt(field, (int) extreme).array();
        };
    }

    /** The files are sparse, so they take no room on the disk. */
    private void overwhelm() throws IOException {
        byte[] good = Files.readAllBytes(MiniatureDecoders.path("chat.gguf"));
        ByteBuffer bytes = ByteBuffer.wrap(good.clone()).order(ByteOrder.LITTLE_ENDIAN);
        int table = GgufRefusalsTest.after(good, "token_embd.weight") + 4;
        writeLarge(bytes.putLong(table + 8, 4_000_000).putLong(table + 2 * 8 + 4, 1 << 20));
        assertThat(outcome(true)).containsPattern("needs about \\d+ MB of heap.*-Xmx\\d+m");

        bytes.put(0, good);
        writeLarge(bytes.putLong(GgufRefusalsTest.after(good, "tokenizer.ggml.tokens") + 8, 17_000_000));
        assertThat(outcome(true)).contains("its header is larger than the limit");
    }

    private void writeLarge(ByteBuffer start) throws IOException {
        try (RandomAccessFile large =
                new RandomAccessFile(Files.write(file, start.array()).toFile(), "rw")) {
            large.setLength(140_000_000);
        }
    }

    /** Returns a refusal's message, or nothing for a result. */
    private String outcome(boolean hasTokenizer) throws IOException {
        LanguageModelOptions options = LanguageModelOptions.defaults();
        try (LanguageModel model = LanguageModel.load(file, hasTokenizer ? options : options.withoutTokenizer())) {
            if (hasTokenizer) {
                model.generate("a", GenerationOptions.defaults().maxTokens(1));
            } else {
                model.newSequence().append(0);
            }
            return "";
        } catch (InvalidInputException e) {
            return Objects.requireNonNull(e.getMessage());
        }
    }
}
