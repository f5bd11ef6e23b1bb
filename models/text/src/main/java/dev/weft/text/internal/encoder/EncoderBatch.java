package dev.weft.text.internal.encoder;

import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.HeadWidth;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tokens of several texts as one row, so that products see one matrix. Only attention knows where a text ends. */
interface EncoderBatch {
    /**
     * How a layer's tokens see the others of their text.
     *
     * @param reach how many tokens on either side they see, if not all
     * @param bias what to add to the scores, given the places 0, 1, 2 and so on
     * @param dropout the share of the weights that training drops
     */
    record Sight(
            OptionalInt reach, @Nullable Function<Tensor1<Token>, Tensor3<Head, Token, Token>> bias, double dropout) {}

    Tensor1<Token> ids();

    Tensor1<Token> types();

    Tensor1<Token> positions();

    WantedRows<Token> everyToken();

    WantedRows<Text> firstOfEachText();

    <R> Tensor3<Head, R, HeadWidth> attend(
            Tensor3<Head, R, HeadWidth> queries,
            Tensor3<Head, Token, HeadWidth> keys,
            Tensor3<Head, Token, HeadWidth> values,
            WantedRows<R> wanted,
            Sight sight);

    /** Returns the mean of each text's rows. */
    <W> Tensor2<Text, W> meanOfEachText(Tensor2<Token, W> rows);

    /** Drops a share of the elements in training, and otherwise none. */
    <R, W> Tensor2<R, W> dropout(Tensor2<R, W> x, double share);
}
