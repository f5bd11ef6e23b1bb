package dev.weft.spark;

import static dev.weft.array.DType.F32;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.nn.Initializer;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** Labelled random vectors that follow from their ids, both as Spark's rows and as local arrays. */
final class Features {
    static final int WIDTH = 12;
    static final int CLASSES = 3;
    static final Dim<?> BATCH = Dim.dynamic("batch");

    private static final StructType SCHEMA = StructType.fromDDL("id long, x array<double>, label int");

    private Features() {}

    static Dataset<Row> rows(Dataset<Long> ids) {
        MapFunction<Long, Row> row = id -> RowFactory.create(id, vector(id), label(id));
        return ids.map(row, Encoders.row(SCHEMA));
    }

    static NdArray vectors(long[] ids) {
        double[] values = LongStream.of(ids)
                .mapToObj(Features::vector)
                .flatMapToDouble(Arrays::stream)
                .toArray();
        return NdArrays.ofDoubles(F32, values, ids.length, WIDTH);
    }

    static NdArray labels(long[] ids) {
        return NdArray.of(LongStream.of(ids).map(Features::label).toArray(), ids.length);
    }

    static Tensor input(Graph g) {
        return g.input("x", F32, Shape.of(BATCH, Dim.of(WIDTH)));
    }

    /** Returns a graph from {@code x} to the probabilities {@code p}. */
    static Graph classifier() {
        Graph g = new Graph();
        g.output(
                "p",
                input(g).matmul(g.constant(Initializer.seeded(1).normal(1, WIDTH, CLASSES)))
                        .softmax(1));
        return g;
    }

    /** Returns a column of float arrays, end to end. */
    static float[] floats(List<Row> rows, String column) {
        List<Float> values = rows.stream()
                .flatMap(row -> row.<Float>getList(row.fieldIndex(column)).stream())
                .toList();
        float[] floats = new float[values.size()];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = values.get(i);
        }
        return floats;
    }

    private static double[] vector(long id) {
        return new SplittableRandom(id).doubles(WIDTH, -1, 1).toArray();
    }

    private static int label(long id) {
        double[] x = vector(id);
        return (x[0] > 0 ? 1 : 0) + (x[1] > x[2] ? 1 : 0);
    }
}
