package dev.weft.text.internal.encoder;

import static dev.weft.array.DType.I32;
import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.AttentionOptions;
import dev.weft.Graph;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.HeadWidth;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The inputs of a graph that takes many texts as one row of tokens, with no padding. Products see one matrix, and
 * attention keeps each token to its own text.
 *
 * @param first for each token, where its text starts
 * @param end for each token, where its text ends
 * @param starts for each text, where it starts
 */
record PackedTexts(
        Tensor1<Token> ids,
        Tensor1<Token> types,
        Tensor1<Token> positions,
        Tensor1<Token> first,
        Tensor1<Token> end,
        Tensor1<Text> starts)
        implements EncoderBatch {

    static PackedTexts declare(Graph graph) {
        Dim<Token> tokens = Dim.dynamic("tokens");
        Dim<Text> texts = Dim.dynamic("texts");
        return new PackedTexts(
                graph.input("ids", I32, tokens),
                graph.input("types", I32, tokens),
                graph.input("positions", I32, tokens),
                graph.input("first", I32, tokens),
                graph.input("end", I32, tokens),
                graph.input("starts", I32, texts));
    }

    /** Returns the arrays for the inputs that {@link #declare} names. */
    static Map<String, NdArray> pack(List<TokenIds> batch, EncoderArchitecture architecture) {
        int count = batch.stream().mapToInt(TokenIds::size).sum();
        int[] ids = new int[count];
        int[] types = new int[count];
        int[] positions = new int[count];
        int[] first = new int[count];
        int[] end = new int[count];
        int[] starts = new int[batch.size()];
        for (int index = 0, start = 0; index < starts.length; index++) {
            TokenIds text = batch.get(index);
            int size = text.size();
            System.arraycopy(text.ids(), 0, ids, start, size);
            System.arraycopy(text.types(), 0, types, start, size);
            System.arraycopy(positions(text.ids(), architecture.padding()), 0, positions, start, size);
            Arrays.fill(first, start, start + size, start);
            Arrays.fill(end, start, start + size, start + size);
            starts[index] = start;
            start += size;
        }
        return Map.of(
                "ids", NdArray.of(ids, count),
                "types", NdArray.of(types, count),
                "positions", NdArray.of(positions, count),
                "first", NdArray.of(first, count),
                "end", NdArray.of(end, count),
                "starts", NdArray.of(starts, starts.length));
    }

    /** A text may spell the padding token, which then has a position of its own and is not counted. */
    private static int[] positions(int[] ids, OptionalInt padding) {
        int pad = padding.orElse(-1);
        int[] positions = new int[ids.length];
        for (int i = 0, last = pad; i < ids.length; i++) {
            positions[i] = ids[i] == pad ? pad : ++last;
        }
        return positions;
    }

    Dim<Token> tokens() {
        return ids.dim(AXIS_0);
    }

    /** Returns each token's place in the batch. */
    private Tensor1<Token> places() {
        return ids.graph().arange(tokens()).cast(I32);
    }

    @Override
    public WantedRows<Token> everyToken() {
        return new WantedRows<>(tokens(), null);
    }

    @Override
    public WantedRows<Text> firstOfEachText() {
        return new WantedRows<>(starts.dim(AXIS_0), starts);
    }

    @Override
    public <R> Tensor3<Head, R, HeadWidth> attend(
            Tensor3<Head, R, HeadWidth> queries,
            Tensor3<Head, Token, HeadWidth> keys,
            Tensor3<Head, Token, HeadWidth> values,
            WantedRows<R> wanted,
            Sight sight) {
        Tensor1<Token> from = first;
        Tensor1<Token> to = end;
        if (sight.reach().isPresent()) {
            from = first.maximum(places().sub(sight.reach().getAsInt()));
            to = end.minimum(places().add(sight.reach().getAsInt() + 1));
        }
        AttentionOptions options = AttentionOptions.defaults().keyRange(wanted.of(from), wanted.of(to));
        return queries.attention(
                keys,
                values,
                sight.bias() == null
                        ? options
                        : options.mask(wanted.of(sight.bias().apply(places()))));
    }

    @Override
    public <R, W> Tensor2<R, W> dropout(Tensor2<R, W> x, double share) {
        return x;
    }

    @Override
    public <W> Tensor2<Text, W> meanOfEachText(Tensor2<Token, W> rows) {
        Tensor2<Text, Token> belongs =
                starts.broadcast(AXIS_1, tokens()).eq(first).cast(rows.dtype());
        var text = belongs.along(AXIS_1);
        return belongs.div(text.expand(text.sum())).matmul(rows);
    }
}
