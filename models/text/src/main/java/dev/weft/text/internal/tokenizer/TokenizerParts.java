package dev.weft.text.internal.tokenizer;

import dev.weft.pattern.TextPattern;
import dev.weft.text.internal.stage.Detokenizer;
import dev.weft.text.internal.stage.Detokenizers;
import dev.weft.text.internal.stage.Normalisers;
import dev.weft.text.internal.stage.PreTokenizer;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.subword.SubwordModel;
import java.util.ArrayList;
import java.util.List;

/** The stages of a tokenizer, while a reader collects them. */
final class TokenizerParts {
    final SubwordModel model;
    final List<AddedToken> added = new ArrayList<>();
    TextNormaliser normaliser = TextNormaliser.NONE;
    PreTokenizer preTokenizer = PreTokenizer.NONE;
    TokenTemplate template = TokenTemplate.NONE;
    OffsetTrimming trimming = OffsetTrimming.NONE;
    Detokenizer decoder = Detokenizers.SPACED;

    TokenizerParts(SubwordModel model) {
        this.model = model;
    }

    /** Sets the stages of a SentencePiece vocabulary whose merges run over the whole text. */
    void useSentencePieceSpaces(boolean leadingSpace) {
        TextNormaliser marking = Normalisers.replace(TextPattern.literal(" "), "▁");
        normaliser = leadingSpace ? Normalisers.prepend("▁").then(marking) : marking;
        decoder = Detokenizers.metaspace('▁', false)
                .then(Detokenizers.BYTE_FALLBACK)
                .then(Detokenizers.FUSE)
                .then(Detokenizers.strip(' ', leadingSpace ? 1 : 0, 0));
    }

    /** Returns the id that a token has or will have, once all tokens are added. */
    int id(String token) {
        return new TokenTable(model.vocabulary(), added, TextNormaliser.NONE).id(token);
    }
}
