package dev.weft.text.internal.generation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class StoppableTextTest {
    @Test
    void whatMayBeginAStopWaits() {
        List<String> pieces = new ArrayList<>();
        StoppableText text = new StoppableText(List.of("\nUser:", "😀!"), pieces::add);
        List.of("Hi\n", "Us", "ually 😀", "?\nU").forEach(text::add);
        assertThat(pieces).containsExactly("Hi", "\nUsually ", "😀?");
        assertThat(text.finish()).isEqualTo("Hi\nUsually 😀?\nU").isEqualTo(String.join("", pieces));
        assertThat(text.isStopped()).isFalse();
    }

    @Test
    void aStopMaySpellASpecialTokenWhichTheTextNeverShows() {
        StringBuilder streamed = new StringBuilder();
        StoppableText text = new StoppableText(List.of("!<|turn|>user"), streamed::append);
        for (String piece : List.of("Hi!", "<|turn|>", "model, go!", "<|other|>", "<|turn|>", "user:")) {
            Consumer<String> add = piece.startsWith("<|") ? text::addHidden : text::add;
            add.accept(piece);
        }
        assertThat(text.finish()).isEqualTo("Hi!model, go").isEqualTo(streamed.toString());
        assertThat(text.isStopped()).isTrue();
    }

    @Test
    void theStopThatStartsFirstEndsTheText() {
        StringBuilder streamed = new StringBuilder();
        StoppableText text = new StoppableText(List.of("c", "aabc"), streamed::append);
        List.of("xa", "aa", "bcd", "e").forEach(text::add);
        assertThat(text.finish()).isEqualTo("xa").isEqualTo(streamed.toString());
        assertThat(text.isStopped()).isTrue();
    }
}
