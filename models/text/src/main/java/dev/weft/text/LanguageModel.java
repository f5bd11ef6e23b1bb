package dev.weft.text;

import dev.weft.Device;
import dev.weft.array.DType;
import dev.weft.error.BadRequestException;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.decoder.Decoder;
import dev.weft.text.internal.decoder.StoredDecoder;
import dev.weft.text.internal.folder.Background;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A model that writes text: Llama, Mistral, SmolLM2, Qwen2, Qwen3, Gemma 3 or GPT-2.
 *
 * <pre>{@code
 * LanguageModel model = LanguageModel.load(Path.of("smollm2-q4_k_m.gguf"));
 * model.chat().send("Why is the sky blue?", System.out::print);
 * }</pre>
 *
 * <p>Any number of threads may use one model at once. They share its weights, and each gets what it would get alone.
 */
public final class LanguageModel implements AutoCloseable {
    /** Enough tokens at once to take the code that long prompts take. */
    private static final int WARM_UP_PROMPT = 48;

    private final String name;
    private final Decoder decoder;
    private final int contextLength;
    private final @Nullable TextWriter writer;
    private final RecentConversations recent = new RecentConversations();

    private LanguageModel(String name, Decoder decoder, int contextLength, @Nullable TextWriter writer) {
        this.name = name;
        this.decoder = decoder;
        this.contextLength = contextLength;
        this.writer = writer;
    }

    /** Loads a GGUF file, a folder as the hub lays it out, or the model of that name in the hub's local cache. */
    public static LanguageModel load(Path model) throws IOException {
        return load(model, LanguageModelOptions.defaults());
    }

    /** Loads from a path, or from a name in the hub's local cache such as {@code openai-community/gpt2}. */
    public static LanguageModel load(String model) throws IOException {
        return load(Path.of(model));
    }

    /** Loads a model to run on a device. */
    public static LanguageModel load(Path model, Device device) throws IOException {
        return load(model, LanguageModelOptions.defaults().device(device));
    }

    /**
     * Loads a model. Before it reads any weight, it throws {@link UnsupportedModelException} for an architecture, a
     * setting or a block type that Weft lacks, {@link InsufficientMemoryException} with the {@code -Xmx} to use if the
     * heap is too small, and {@link InvalidInputException} for files that are missing or damaged.
     */
    public static LanguageModel load(Path model, LanguageModelOptions options) throws IOException {
        LanguageModelFiles files = LanguageModelFiles.open(model);
        StoredDecoder stored =
                options.format == null ? files.decoder() : files.decoder().quantised(options.format);
        int contextLength = Math.min(options.contextLength, stored.sizes().context());
        DType cacheType = Objects.requireNonNullElse(options.cacheType, stored.usualCacheType());
        stored.requireHeap(cacheType);
        Background<TextWriter> writer = options.readsTokenizer
                ? Background.start(
                        "weft-tokenizer",
                        () -> new TextWriter(files.tokenizer().call(), files.advice(), options, contextLength))
                : null;
        Decoder decoder = stored.load(cacheType, options.device, options.progress);
        try {
            return new LanguageModel(model.toString(), decoder, contextLength, writer == null ? null : writer.get());
        } catch (IOException | RuntimeException e) {
            decoder.close();
            throw e;
        }
    }

    /** Continues a text. */
    public Completion generate(String prompt) {
        return generate(prompt, GenerationOptions.defaults());
    }

    /** Continues a text. */
    public Completion generate(String prompt, GenerationOptions options) {
        return generate(prompt, options, piece -> {});
    }

    /**
     * Continues a text, and hands each new piece to a listener on this thread, in whole characters. The prompt is taken
     * as it is, with no template, and a control token that it spells is that token.
     *
     * @throws BadRequestException if the prompt leaves no room in the context
     */
    public Completion generate(String prompt, GenerationOptions options, Consumer<String> listener) {
        try (TokenSequence sequence = newSequence()) {
            return writer().continueText(sequence, prompt, options, listener);
        }
    }

    /** Starts a conversation. */
    public Conversation chat() {
        return chat(List.of());
    }

    /**
     * Starts a conversation in which these turns have been taken, such as {@link ChatTurn#system instructions}.
     *
     * @throws InvalidInputException if the model has no chat template that Weft can run
     */
    public Conversation chat(List<ChatTurn> turns) {
        writer().template();
        return new Conversation(writer(), newSequence(), turns);
    }

    /**
     * Answers the last of some turns, for a caller that keeps the history itself. If the earlier turns are those of a
     * recent call with its answer, their cache is used again.
     */
    public Completion answer(List<ChatTurn> turns, GenerationOptions options, Consumer<String> listener) {
        if (turns.isEmpty()) {
            throw new BadRequestException("a conversation needs at least one turn");
        }
        List<ChatTurn> earlier = turns.subList(0, turns.size() - 1);
        Conversation conversation = recent.take(earlier).orElseGet(() -> chat(earlier));
        try {
            Completion completion = conversation.add(turns.get(earlier.size()), options, listener);
            recent.keep(conversation);
            return completion;
        } catch (RuntimeException e) {
            conversation.close();
            throw e;
        }
    }

    /** Starts an empty sequence, through which the model takes token ids and gives logits. */
    public TokenSequence newSequence() {
        return new TokenSequence(decoder, contextLength);
    }

    /** Returns the path or the name by which the model was loaded. */
    public String name() {
        return name;
    }

    /** Returns the model's tokenizer. */
    public Tokenizer tokenizer() {
        return writer().tokenizer();
    }

    /** Returns the most tokens that a prompt and its answer may have together. */
    public int contextLength() {
        return contextLength;
    }

    /** Returns the number of logits, which some models round up beyond their tokenizer's size. */
    public int vocabularySize() {
        return decoder.sizes().vocabulary();
    }

    /**
     * Runs the model until it stops getting faster, so that the first request meets its final speed.
     *
     * @return false if the budget ran out first. The model works either way, and goes on getting faster as it is used.
     */
    public boolean warmUp(Duration budget) {
        long start = System.nanoTime();
        boolean decodes = decoder.warmUp(1, budget.dividedBy(2));
        Duration rest = budget.minusNanos(System.nanoTime() - start);
        return !rest.isNegative() && decoder.warmUp(Math.min(WARM_UP_PROMPT, contextLength), rest) && decodes;
    }

    /** Frees the weights. On the CPU this is optional, as the garbage collector does the same. */
    @Override
    public void close() {
        recent.closeBeyond(0);
        decoder.close();
    }

    private TextWriter writer() {
        if (writer == null) {
            throw new IllegalStateException("this model was loaded without its tokenizer, so it takes only token ids");
        }
        return writer;
    }
}
