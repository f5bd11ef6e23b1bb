package dev.weft.text;

import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.generation.GenerationAdvice;
import dev.weft.text.internal.generation.SamplingRules;
import dev.weft.text.internal.generation.StoppableText;
import dev.weft.text.internal.generation.TokenSampler;
import dev.weft.text.internal.schema.JsonConstraint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The side of a language model that deals in text: it makes prompts of it, and writes answers a token at a time. */
final class TextWriter {
    private final Tokenizer tokenizer;
    private final SamplingRules recommended;
    private final Set<Integer> endTokens;
    private final LanguageModelOptions settings;
    private final int contextLength;
    private @Nullable ChatTemplate template;

    TextWriter(Tokenizer tokenizer, GenerationAdvice advice, LanguageModelOptions settings, int contextLength) {
        this.settings = settings;
        this.tokenizer = tokenizer;
        this.recommended = advice.rules();
        this.contextLength = contextLength;
        this.endTokens = new HashSet<>(advice.endTokens());
        tokenizer.specialId("eos").ifPresent(endTokens::add);
        GenerationAdvice.USUAL_END_TOKENS.stream()
                .flatMapToInt(token -> tokenizer.id(token).stream())
                .filter(tokenizer::isSpecial)
                .forEach(endTokens::add);
    }

    Tokenizer tokenizer() {
        return tokenizer;
    }

    /** Parses the template on its first use, so that a model whose template is faulty still continues texts. */
    synchronized ChatTemplate template() {
        if (template == null) {
            ChatTemplate parsed = settings.chatTemplate != null
                    ? tokenizer.chatTemplate(settings.chatTemplate)
                    : tokenizer
                            .chatTemplate()
                            .orElseThrow(() -> new InvalidInputException(
                                    "the model has no chat template, so it can only continue a text. Take its instruction-tuned"
                                            + " form, or give it a template in LanguageModelOptions."));
            for (Map.Entry<String, Object> variable : settings.templateVariables.entrySet()) {
                parsed = parsed.withVariable(variable.getKey(), variable.getValue());
            }
            template = parsed;
        }
        return template;
    }

    Completion answer(
            TokenSequence sequence, List<ChatTurn> turns, GenerationOptions options, Consumer<String> listener) {
        return new Answer(sequence, template().ids(turns), options, tokenizer.decoder(), listener).write();
    }

    Completion continueText(TokenSequence sequence, String text, GenerationOptions options, Consumer<String> listener) {
        int[] ids = tokenizer.ids(text);
        int[] prompt =
                ids.length > 0 ? ids : tokenizer.specialId("bos").stream().toArray();
        // A decoder drops the space at the start of a text, so it must know that the text has begun.
        TokenDecoder decoder = tokenizer.decoder();
        Arrays.stream(prompt).forEach(decoder::add);
        return new Answer(sequence, prompt, options, decoder, listener).write();
    }

    /** One answer while it is written. */
    private final class Answer {
        private final TokenSequence sequence;
        private final int[] prompt;
        private final GenerationOptions options;
        private final TokenDecoder decoder;
        private final TokenSampler sampler;
        private final StoppableText text;
        private final @Nullable JsonConstraint constraint;
        private final int mostTokens;
        private final List<Integer> ids = new ArrayList<>();
        private final long start = System.nanoTime();
        private long firstToken;

        Answer(
                TokenSequence sequence,
                int[] prompt,
                GenerationOptions options,
                TokenDecoder decoder,
                Consumer<String> listener) {
            if (prompt.length == 0) {
                throw new BadRequestException("the prompt is empty, and the model has no token that begins a text");
            }
            if (prompt.length >= contextLength) {
                throw new BadRequestException("the context is full: the prompt has " + prompt.length
                        + " tokens, and with its answer it may have " + contextLength
                        + ". Shorten it, or start a new conversation.");
            }
            this.sequence = sequence;
            this.prompt = prompt;
            this.options = options;
            this.decoder = decoder;
            this.sampler = new TokenSampler(
                    options.rules(recommended),
                    prompt,
                    options.seed == null ? new SplittableRandom() : new SplittableRandom(options.seed));
            this.constraint = options.schema == null ? null : options.schema.constraint(tokenizer, endTokens);
            this.text = new StoppableText(constraint == null ? options.stops : List.of(), listener);
            this.mostTokens = Math.min(options.maxTokens, contextLength - prompt.length);
        }

        Completion write() {
            int cached = sequence.keepCommonStart(prompt);
            StopReason reason = writeTokens(Arrays.copyOfRange(prompt, cached, prompt.length));
            text.add(decoder.finish());
            long end = System.nanoTime();
            long prefilled = ids.isEmpty() ? end : firstToken;
            return new Completion(
                    text.finish(),
                    List.copyOf(ids),
                    text.isStopped() ? StopReason.STOP_STRING : reason,
                    prompt.length,
                    cached,
                    Duration.ofNanos(prefilled - start),
                    Duration.ofNanos(end - prefilled));
        }

        private StopReason writeTokens(int[] unreadPrompt) {
            int[] unread = unreadPrompt;
            while (ids.size() < mostTokens) {
                try {
                    sequence.append(unread, options.cancelled);
                } catch (CancellationException e) {
                    return StopReason.CANCELLED;
                }
                int id = choose();
                boolean ends = endTokens.contains(id);
                if (tokenizer.isSpecial(id)) {
                    text.addHidden(tokenizer.token(id));
                } else if (!ends) {
                    text.add(decoder.add(id));
                }
                if (ends || text.isStopped() || (constraint != null && constraint.isFinished())) {
                    return constraint != null && constraint.wasCutShort() ? limit() : StopReason.FINISHED;
                }
                unread = new int[] {id};
            }
            return limit();
        }

        private StopReason limit() {
            return mostTokens == options.maxTokens ? StopReason.MAX_TOKENS : StopReason.CONTEXT_FULL;
        }

        private int choose() {
            float[] logits = sequence.takeLogits();
            int id = constraint == null
                    ? sampler.choose(logits)
                    : constraint.next(logits, mostTokens - ids.size(), sampler::choose);
            if (ids.isEmpty()) {
                firstToken = System.nanoTime();
            }
            ids.add(id);
            return id;
        }
    }
}
