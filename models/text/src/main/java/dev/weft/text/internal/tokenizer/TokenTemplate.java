package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.tokenizer.TokenRun.TokenField;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The special tokens that surround one text or two, and the type ids of them all. */
public record TokenTemplate(List<TemplateSlot> single, List<TemplateSlot> pair) {
    static final TokenTemplate NONE = around(List.of(), List.of());

    /** A token, or the place of the first or the second text. */
    public record TemplateSlot(int id, int sequence, int type) {
        static TemplateSlot token(int id, int type) {
            return new TemplateSlot(id, TokenRun.NO_SOURCE, type);
        }

        static TemplateSlot text(int sequence, int type) {
            return new TemplateSlot(SubwordVocabulary.NONE, sequence, type);
        }
    }

    static TokenTemplate bert(int first, int separator) {
        List<TemplateSlot> pair = List.of(
                TemplateSlot.token(first, 0),
                TemplateSlot.text(0, 0),
                TemplateSlot.token(separator, 0),
                TemplateSlot.text(1, 1),
                TemplateSlot.token(separator, 1));
        return new TokenTemplate(pair.subList(0, 3), pair);
    }

    static TokenTemplate roberta(int first, int separator) {
        TemplateSlot end = TemplateSlot.token(separator, 0);
        List<TemplateSlot> pair =
                List.of(TemplateSlot.token(first, 0), TemplateSlot.text(0, 0), end, end, TemplateSlot.text(1, 0), end);
        return new TokenTemplate(pair.subList(0, 3), pair);
    }

    /** Returns the template that puts the same tokens around each text. */
    static TokenTemplate around(List<Integer> before, List<Integer> after) {
        List<TemplateSlot> pair = new ArrayList<>();
        for (int sequence = 0; sequence < 2; sequence++) {
            for (int id : before) {
                pair.add(TemplateSlot.token(id, sequence));
            }
            pair.add(TemplateSlot.text(sequence, sequence));
            for (int id : after) {
                pair.add(TemplateSlot.token(id, sequence));
            }
        }
        return new TokenTemplate(pair.subList(0, pair.size() / 2), pair);
    }

    /** Returns the template that gives the same type ids, and adds no token. */
    public TokenTemplate withoutTokens() {
        Predicate<TemplateSlot> isText = slot -> slot.sequence != TokenRun.NO_SOURCE;
        return new TokenTemplate(
                single.stream().filter(isText).toList(),
                pair.stream().filter(isText).toList());
    }

    /** Returns how many tokens are added to one text or two. */
    public int addedTo(int texts) {
        int added = 0;
        for (TemplateSlot slot : texts == 1 ? single : pair) {
            added += slot.sequence == TokenRun.NO_SOURCE ? 1 : 0;
        }
        return added;
    }

    /** Puts the tokens of one text or two in their places. */
    public TokenRun apply(TokenRun... texts) {
        TokenRun all = new TokenRun(addedTo(texts.length) + texts[0].size() + (texts.length > 1 ? texts[1].size() : 0));
        for (TemplateSlot slot : texts.length == 1 ? single : pair) {
            if (slot.sequence == TokenRun.NO_SOURCE) {
                all.add(slot.id, slot.type, 0, 0, TokenRun.NO_SOURCE, TokenRun.NO_SOURCE);
                continue;
            }
            TokenRun text = texts[slot.sequence];
            for (int i = 0; i < text.size(); i++) {
                all.add(
                        text.get(i, TokenField.ID),
                        slot.type,
                        text.get(i, TokenField.START),
                        text.get(i, TokenField.END),
                        text.get(i, TokenField.WORD),
                        slot.sequence);
            }
        }
        return all;
    }
}
