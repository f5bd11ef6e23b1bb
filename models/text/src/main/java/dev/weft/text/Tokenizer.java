package dev.weft.text;

import dev.weft.error.BadRequestException;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.tokenizer.TokenPipeline;
import dev.weft.text.internal.tokenizer.TokenRun;
import dev.weft.text.internal.tokenizer.TokenTemplate;
import dev.weft.text.internal.tokenizer.TokenizerFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Turns text into a model's token ids and back, with the results of Hugging Face's {@code tokenizers}.
 *
 * <pre>{@code
 * Tokenizer tokenizer = Tokenizer.load(Path.of("all-MiniLM-L6-v2"));
 * Encoding encoding = tokenizer.truncatedTo(256).encode("A cat sleeps.");
 * }</pre>
 *
 * <p>A tokenizer is immutable and thread-safe. It never pads, and it truncates only when asked to. The methods that
 * return another tokenizer are cheap, as all of them share one vocabulary.
 */
public final class Tokenizer {
    private final TokenPipeline pipeline;
    private final TokenTemplate template;
    private final boolean specialTokensAsText;
    private final int maxTokens;
    private final Truncation truncation;

    Tokenizer(TokenPipeline pipeline) {
        this(
                pipeline,
                pipeline.template(),
                pipeline.settings().specialTokensAsText(),
                Integer.MAX_VALUE,
                Truncation.LONGEST_FIRST);
    }

    private Tokenizer(
            TokenPipeline pipeline,
            TokenTemplate template,
            boolean specialTokensAsText,
            int maxTokens,
            Truncation truncation) {
        this.pipeline = pipeline;
        this.template = template;
        this.specialTokensAsText = specialTokensAsText;
        this.maxTokens = maxTokens;
        this.truncation = truncation;
    }

    /**
     * Loads a {@code tokenizer.json} by itself, the tokenizer in a GGUF file, or that of a model's folder. A path
     * that does not exist is looked for, as a model's name, in the local cache of the Hugging Face hub.
     *
     * @throws dev.weft.error.UnsupportedModelException if it has a component or an option that Weft does not implement
     * @throws dev.weft.error.InvalidInputException if a file is missing or damaged
     */
    public static Tokenizer load(Path model) throws IOException {
        return new Tokenizer(TokenizerFiles.read(model));
    }

    /** Loads from a path, or from a name in the hub's local cache such as {@code openai-community/gpt2}. */
    public static Tokenizer load(String model) throws IOException {
        return load(Path.of(model));
    }

    /** Returns the tokens of a text, within the special tokens that the model expects. */
    public Encoding encode(String text) {
        return assemble(tokenize(text));
    }

    /** Returns the tokens of a pair of texts, with the special tokens that the model expects. */
    public Encoding encode(String first, String second) {
        return assemble(tokenize(first), tokenize(second));
    }

    /** Returns the ids that {@link #encode(String)} gives. */
    public int[] ids(String text) {
        return encode(text).ids();
    }

    /** Returns the text of ids, without special tokens. An id that has no token gives no text. */
    public String decode(int... ids) {
        return pipeline.decode(ids, false);
    }

    /** Returns the text of ids, with special tokens written out. */
    public String decodeWithSpecialTokens(int... ids) {
        return pipeline.decode(ids, true);
    }

    /** Starts to decode a text token by token. */
    public TokenDecoder decoder() {
        return new TokenDecoder(pipeline);
    }

    /** Returns a tokenizer that gives at most so many tokens, special ones included, and cuts the longer text of a pair. */
    public Tokenizer truncatedTo(int maxTokens) {
        return truncatedTo(maxTokens, Truncation.LONGEST_FIRST);
    }

    /** Returns a tokenizer that gives at most so many tokens. A text loses its end, or its start if the files say so. */
    public Tokenizer truncatedTo(int maxTokens, Truncation truncation) {
        Tokenizer truncating =
                new Tokenizer(pipeline, template, specialTokensAsText, maxTokens, Objects.requireNonNull(truncation));
        truncating.roomFor(1);
        return truncating;
    }

    /** Returns a tokenizer that puts no special tokens around a text. */
    public Tokenizer withoutTemplate() {
        return new Tokenizer(pipeline, template.withoutTokens(), specialTokensAsText, maxTokens, truncation);
    }

    /** Returns a tokenizer for untrusted text, in which the spelling of a special token, such as {@code [SEP]}, is only text. */
    public Tokenizer withSpecialTokensAsText() {
        return new Tokenizer(pipeline, template, true, maxTokens, truncation);
    }

    /** Returns the most tokens that the model takes, if the tokenizer's files say. */
    public OptionalInt maxLength() {
        return pipeline.settings().maxLength();
    }

    /** Returns the size of the vocabulary with its added tokens, which is one more than the highest id. */
    public int size() {
        return pipeline.table().size();
    }

    /** Returns a token as the vocabulary writes it, or the empty string if no token has this id. */
    public String token(int id) {
        return pipeline.table().token(id);
    }

    /** Returns the id of a token as the vocabulary writes it. */
    public OptionalInt id(String token) {
        int id = pipeline.table().id(token);
        return id == SubwordVocabulary.NONE ? OptionalInt.empty() : OptionalInt.of(id);
    }

    /** Returns whether a token controls the model, rather than standing for text. */
    public boolean isSpecial(int id) {
        return pipeline.table().isSpecial(id);
    }

    /** Returns the id of the token that a folder names as its bos, eos, unk, sep, pad, cls or mask token. */
    public OptionalInt specialId(String role) {
        String token = pipeline.settings().roles().get(role);
        return token == null ? OptionalInt.empty() : id(token);
    }

    /** Parses the chat template that the model's files hold, if they hold one. */
    public Optional<ChatTemplate> chatTemplate() {
        return Optional.ofNullable(pipeline.settings().chatTemplate()).map(this::chatTemplate);
    }

    /**
     * Parses a chat template, which is written in Jinja.
     *
     * @throws dev.weft.error.InvalidInputException if it is malformed, or has a tag that Weft does not implement
     */
    public ChatTemplate chatTemplate(String source) {
        return ChatTemplate.of(pipeline, source);
    }

    TokenPipeline pipeline() {
        return pipeline;
    }

    private TokenRun tokenize(String text) {
        BitSet plain = new BitSet();
        plain.set(0, specialTokensAsText ? text.length() : 0);
        return pipeline.tokenize(text, plain);
    }

    private Encoding assemble(TokenRun... texts) {
        int[] lengths = new int[texts.length];
        Arrays.setAll(lengths, i -> texts[i].size());
        int[] kept = truncation.kept(lengths, roomFor(texts.length));
        int dropped = 0;
        for (int i = 0; i < texts.length; i++) {
            int from = pipeline.settings().truncatesLeft() ? lengths[i] - kept[i] : 0;
            texts[i] = texts[i].slice(from, from + kept[i]);
            dropped += lengths[i] - kept[i];
        }
        return new Encoding(template.apply(texts), pipeline.table(), dropped);
    }

    private int roomFor(int texts) {
        int added = template.addedTo(texts);
        if (maxTokens < added) {
            throw new BadRequestException(
                    "cannot truncate to " + maxTokens + " tokens, as the model's template alone has " + added);
        }
        return maxTokens - added;
    }
}
