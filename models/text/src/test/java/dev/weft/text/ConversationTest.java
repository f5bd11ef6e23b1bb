package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Turns with a miniature in f32, whose answers do not hang on how its prompt was divided. */
class ConversationTest {
    private static final GenerationOptions BRIEF = GenerationOptions.defaults().maxTokens(6);
    private static final LanguageModel MODEL = LanguageModelTest.load("chat", LanguageModelOptions.defaults());

    @Test
    void aLaterTurnReadsOnlyWhatIsNewAndAnswersAsAFreshOneDoes() {
        Conversation conversation = MODEL.chat(List.of(ChatTurn.system("Be brief.")));
        Completion first = conversation.send("Hello", BRIEF);
        List<ChatTurn> history = conversation.turns();
        Completion second = conversation.send("Go on", BRIEF);
        Completion fresh = MODEL.chat(history).send("Go on", BRIEF);

        assertThat(history)
                .containsExactly(
                        ChatTurn.system("Be brief."), ChatTurn.user("Hello"), ChatTurn.assistant(first.text()));
        assertThat(second.cachedTokens()).isGreaterThanOrEqualTo(first.promptTokens());
        assertThat(fresh.cachedTokens()).isZero();
        assertThat(second.ids()).isEqualTo(fresh.ids());
    }

    @Test
    void aCallerWithItsOwnHistoryFindsItsCacheAndNoOneElses() {
        List<ChatTurn> opening = List.of(ChatTurn.system("A secret."), ChatTurn.user("Hello"));
        Completion first = MODEL.answer(opening, BRIEF, piece -> {});
        List<ChatTurn> longer = new ArrayList<>(opening);
        longer.addAll(List.of(ChatTurn.assistant(first.text()), ChatTurn.user("Go on")));

        assertThat(MODEL.answer(opening, BRIEF, piece -> {}).cachedTokens()).isZero();
        assertThat(MODEL.answer(longer, BRIEF, piece -> {}).cachedTokens())
                .isGreaterThanOrEqualTo(first.promptTokens());
    }

    @Test
    void aControlTokenInAMessageStaysText() {
        int plain = MODEL.chat().send("abcdefgh", BRIEF.maxTokens(0)).promptTokens();
        assertThat(MODEL.chat().send("<|over|>", BRIEF.maxTokens(0)).promptTokens())
                .isEqualTo(plain);
    }

    @Test
    void aTurnThatFailsLeavesTheConversationAsItWas() {
        Conversation conversation = MODEL.chat();
        assertThatThrownBy(() -> conversation.send("x".repeat(600), BRIEF)).hasMessageContaining("the context is full");
        assertThatThrownBy(() -> conversation.send("Other words", BRIEF, piece -> {
                    throw new IllegalStateException("the client is gone");
                }))
                .hasMessage("the client is gone");

        assertThat(conversation.turns()).isEmpty();
        assertThat(conversation.send("Hello", BRIEF).ids())
                .isEqualTo(MODEL.chat().send("Hello", BRIEF).ids());
    }

    @Test
    void aClosedConversationReadsItsTurnsAgain() {
        Conversation conversation = MODEL.chat();
        conversation.send("x".repeat(80), BRIEF);
        Conversation fresh = MODEL.chat(conversation.turns());
        conversation.close();
        assertThat(conversation.send("Go on", BRIEF).ids())
                .isEqualTo(fresh.send("Go on", BRIEF).ids());
    }

    @Test
    void theTemplateCanBeReplacedAndGivenVariables() {
        LanguageModel model = LanguageModelTest.load(
                "chat",
                LanguageModelOptions.defaults()
                        .chatTemplate("{{ opening }} {{ messages[0].content }}")
                        .templateVariable("opening", "Once upon"));
        assertThat(model.chat().send("a time", BRIEF).ids())
                .isEqualTo(model.generate("Once upon a time", BRIEF).ids());
    }

    @Test
    void aModelWithoutATemplateSaysSo(@TempDir Path folder) throws IOException {
        Files.delete(MiniatureDecoders.edited("chat", "llama", "llama", folder).resolve("chat_template.jinja"));
        assertThatThrownBy(LanguageModel.load(folder)::chat).hasMessageContaining("has no chat template");
    }
}
