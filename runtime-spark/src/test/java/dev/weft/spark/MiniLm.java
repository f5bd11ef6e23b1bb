package dev.weft.spark;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.onnx.Onnx;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** all-MiniLM-L6-v2, by Sentence Transformers, from the column {@code tokens} to a mean {@code embedding}. */
final class MiniLm {
    private static final StructType SCHEMA = StructType.fromDDL("id long, tokens array<long>");

    private MiniLm() {}

    static Graph load() throws IOException {
        try (InputStream in = MiniLm.class.getResourceAsStream("/all-minilm-l6-v2.onnx")) {
            Graph g = new Graph();
            Tensor tokens = g.input("tokens", DType.I64, Shape.of(Dim.dynamic("batch"), Dim.dynamic("length")));
            Map<String, Tensor> inputs = Map.of(
                    "input_ids", tokens,
                    "attention_mask", g.ones(DType.I64, tokens.shape()),
                    "token_type_ids", g.zeros(DType.I64, tokens.shape()));
            g.output(
                    "embedding",
                    g.call(Onnx.load(in), inputs).get("last_hidden_state").mean(1));
            return g;
        }
    }

    /** Returns random sentences, whose lengths go round the given ones. */
    static Dataset<Row> sentences(Dataset<Long> ids, int... lengths) {
        MapFunction<Long, Row> sentence = id -> RowFactory.create(id, tokens(id, lengths));
        return ids.map(sentence, Encoders.row(SCHEMA));
    }

    static long[] tokens(long id, int... lengths) {
        return new SplittableRandom(id)
                .longs(lengths[(int) (id % lengths.length)], 1000, 30_000)
                .toArray();
    }
}
