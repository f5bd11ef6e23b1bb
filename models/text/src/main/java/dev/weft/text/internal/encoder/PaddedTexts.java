package dev.weft.text.internal.encoder;

import static dev.weft.array.DType.F32;
import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;

import dev.weft.AttentionOptions;
import dev.weft.Tensor;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.nn.Mode;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.HeadWidth;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import java.util.OptionalInt;

/** Texts that are padded to one length, as transformers takes them. Training and exports have them so. */
final class PaddedTexts implements EncoderBatch {
    private final Tensor ids;
    private final Tensor types;
    private final Tensor present;
    private final OptionalInt padding;
    private final Mode mode;
    private final Dim<Text> texts;
    private final Dim<Token> length;
    private final Dim<Token> tokens;

    /** Takes tensors of [texts, length], and the id of the padding token if positions depend on it. */
    PaddedTexts(Tensor ids, Tensor types, Tensor mask, OptionalInt padding, Mode mode) {
        this.ids = ids;
        this.types = types;
        this.present = mask.cast(F32).ne(0);
        this.padding = padding;
        this.mode = mode;
        this.texts = ids.shape().dim(0).times(1);
        this.length = ids.shape().dim(1).times(1);
        this.tokens = length.times(texts);
    }

    @Override
    public Tensor1<Token> ids() {
        return inOneRow(ids);
    }

    @Override
    public Tensor1<Token> types() {
        return inOneRow(types);
    }

    @Override
    public Tensor1<Token> positions() {
        if (padding.isEmpty()) {
            return inOneRow(places().untyped().broadcastTo(texts, length));
        }
        Tensor counted = ids.ne(padding.getAsInt()).cast(ids.dtype());
        return inOneRow(counted.cumsum(1).mul(counted).add(padding.getAsInt()));
    }

    @Override
    public WantedRows<Token> everyToken() {
        return new WantedRows<>(tokens, null);
    }

    @Override
    public WantedRows<Text> firstOfEachText() {
        return new WantedRows<>(
                texts,
                ids.graph()
                        .arange(texts)
                        .untyped()
                        .mul(ids.graph().size(length).untyped())
                        .as(texts));
    }

    @Override
    public <R> Tensor3<Head, R, HeadWidth> attend(
            Tensor3<Head, R, HeadWidth> queries,
            Tensor3<Head, Token, HeadWidth> keys,
            Tensor3<Head, Token, HeadWidth> values,
            WantedRows<R> wanted,
            Sight sight) {
        Dim<?> asked = wanted.places() == null ? length : Dim.of(1);
        Tensor seen = present.unsqueeze(1).unsqueeze(1);
        if (sight.reach().isPresent()) {
            Tensor distances = ids.graph().arange(asked).untyped().unsqueeze(1).sub(places().untyped());
            seen = seen.and(distances.abs().le(sight.reach().getAsInt()));
        }
        Tensor mask = sight.bias() == null
                ? seen
                : seen.choose(
                        sight.bias().apply(places()).untyped().slice(1, Dim.of(0), asked), Double.NEGATIVE_INFINITY);
        AttentionOptions options = AttentionOptions.defaults().mask(mask).dropout(inTraining(sight.dropout()));
        return byText(queries, asked)
                .attention(byText(keys, length), byText(values, length), options)
                .transpose(0, 1)
                .reshape(queries.shape())
                .as(queries.dim(AXIS_0), queries.dim(AXIS_1), queries.dim(AXIS_2));
    }

    @Override
    public <W> Tensor2<Text, W> meanOfEachText(Tensor2<Token, W> rows) {
        Tensor weights = present.cast(rows.dtype()).unsqueeze(2);
        return rows.untyped()
                .reshape(texts, length, rows.dim(AXIS_1))
                .mul(weights)
                .sum(1)
                .div(weights.sum(1))
                .as(texts, rows.dim(AXIS_1));
    }

    @Override
    public <R, W> Tensor2<R, W> dropout(Tensor2<R, W> x, double share) {
        return x.dropout(inTraining(share));
    }

    /** Returns a row for each token as [texts, length, width]. */
    Tensor byText(Tensor2<Token, ?> rows) {
        return rows.untyped().reshape(texts, length, rows.dim(AXIS_1));
    }

    private Tensor byText(Tensor3<Head, ?, HeadWidth> heads, Dim<?> rowsOfEach) {
        return heads.untyped()
                .reshape(heads.dim(AXIS_0), texts, rowsOfEach, heads.dim(AXIS_2))
                .transpose(0, 1);
    }

    private double inTraining(double dropout) {
        return mode == Mode.TRAINING ? dropout : 0;
    }

    private Tensor1<Token> places() {
        return ids.graph().arange(length);
    }

    private Tensor1<Token> inOneRow(Tensor values) {
        return values.reshape(tokens).as(tokens);
    }
}
