package dev.weft.text;

import dev.weft.error.BadRequestException;
import dev.weft.text.internal.jinja.JinjaTemplate;
import dev.weft.text.internal.jinja.TracedText;
import dev.weft.text.internal.tokenizer.TokenPipeline;
import dev.weft.text.internal.tokenizer.TokenRun;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a model's prompt of a conversation, as {@code apply_chat_template} does in transformers.
 *
 * <pre>{@code
 * ChatTemplate template = tokenizer.chatTemplate().orElseThrow();
 * int[] prompt = template.ids(List.of(ChatTurn.user("Why is the sky blue?")));
 * }</pre>
 *
 * <p>A template sees only its data, and runs for a bounded time in bounded memory. It is immutable and thread-safe.
 */
public final class ChatTemplate {
    private final TokenPipeline pipeline;
    private final JinjaTemplate template;
    private final List<String> markers;
    private final Map<String, @Nullable Object> variables;

    private ChatTemplate(
            TokenPipeline pipeline,
            JinjaTemplate template,
            List<String> markers,
            Map<String, @Nullable Object> variables) {
        this.pipeline = pipeline;
        this.template = template;
        this.markers = markers;
        this.variables = variables;
    }

    static ChatTemplate of(TokenPipeline pipeline, String source) {
        Map<String, @Nullable Object> variables = new HashMap<>();
        pipeline.settings().roles().forEach((role, token) -> variables.put(role + "_token", TracedText.trusted(token)));
        variables.put("add_generation_prompt", true);
        variables.put("tools", null);
        variables.put("documents", null);
        return new ChatTemplate(
                pipeline, new JinjaTemplate(source), pipeline.table().markersIn(source), variables);
    }

    /**
     * Returns the prompt's tokens. Only the template's own text becomes control tokens, so a turn cannot end itself or
     * speak for another. Tokenizing the result of {@link #render} would lose that distinction.
     *
     * @throws dev.weft.error.BadRequestException if the template refuses the conversation
     */
    public int[] ids(List<ChatTurn> conversation) {
        TracedText prompt = prompt(conversation);
        return pipeline.tokenize(prompt.toString(), prompt.fromData(), markers).all(TokenRun.TokenField.ID);
    }

    /** Returns the prompt as text, to read. */
    public String render(List<ChatTurn> conversation) {
        return prompt(conversation).toString();
    }

    /**
     * Returns a template with a further variable, such as {@code enable_thinking} or {@code tools}. Its value is made of
     * strings, numbers, booleans, lists and maps, and its strings stay text as a turn's do.
     */
    public ChatTemplate withVariable(String name, @Nullable Object value) {
        if (name.equals("messages")) {
            throw new BadRequestException("the variable 'messages' is the conversation. Give that to ids or render.");
        }
        Map<String, @Nullable Object> more = new HashMap<>(variables);
        more.put(name, value);
        return new ChatTemplate(pipeline, template, markers, more);
    }

    /** Returns a template whose prompt ends after the last turn, and does not open one for the assistant. */
    public ChatTemplate withoutGenerationPrompt() {
        return withVariable("add_generation_prompt", false);
    }

    private TracedText prompt(List<ChatTurn> conversation) {
        if (conversation.isEmpty()) {
            throw new BadRequestException("a conversation needs at least one turn");
        }
        List<Object> messages = new ArrayList<>();
        for (ChatTurn turn : conversation) {
            Map<String, Object> message = new LinkedHashMap<>();
            message.put("role", TracedText.trusted(turn.role()));
            // The model itself writes markers such as <think>, and must find them again as it wrote them.
            message.put(
                    "content",
                    TracedText.dataExcept(turn.content(), turn.role().equals("assistant") ? markers : List.of()));
            messages.add(message);
        }
        Map<String, @Nullable Object> all = new HashMap<>(variables);
        all.put("messages", messages);
        return template.render(all, () -> LocalDateTime.now(ZoneId.systemDefault()));
    }
}
