package dev.weft.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.onnx.Onnx;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.codehaus.janino.UnitCompiler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Cluster.Shared.class)
class SparkScorerTest {
    @Test
    void executorsHaveVectorsAndSparksOwnJanino(Cluster cluster) {
        List<String> janinos = JavaSparkContext.fromSparkContext(cluster.spark().sparkContext())
                .parallelize(List.of(1, 2), 2)
                .map(unused -> {
                    Device.cpu().requireVectors().backend();
                    return UnitCompiler.class.getResource("UnitCompiler.class").toString();
                })
                .collect();
        assertThat(janinos).hasSize(2).allMatch(address -> address.contains("janino-3.1.9.jar"));
    }

    @Test
    void miniLmAgreesWithLocalRunsAndCompilesOncePerExecutor(Cluster cluster) throws IOException {
        int[] lengths = {5, 9, 5};
        Graph model = MiniLm.load();
        List<Row> scored;
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), model).batchSize(3)) {
            scored = scorer.score(MiniLm.sentences(cluster.spark().range(0, 12, 1, 4), lengths))
                    .collectAsList();
            assertThat(scorer.score(MiniLm.sentences(cluster.spark().range(0, 2, 1, 2), lengths))
                            .collectAsList())
                    .hasSize(2);
        }
        assertThat(cluster.timesLogged("Compiled a graph of [tokens]")).containsExactly(1L, 1L);
        assertThat(scored.stream().mapToLong(row -> row.getLong(0)).toArray())
                .containsExactly(LongStream.range(0, 12).toArray());
        Program local = model.compile();
        for (Row row : scored) {
            long[] tokens = MiniLm.tokens(row.getLong(0), lengths);
            NdArray expected = local.run(Map.of("tokens", NdArray.of(tokens, 1, tokens.length)))
                    .get("embedding");
            assertThat(Features.floats(List.of(row), "embedding"))
                    .containsExactly(expected.toFloatArray(), within(1e-5f));
        }
    }

    @Test
    void aPipelineReadsOrdinaryColumnsWithStringsAndNulls(Cluster cluster) throws IOException {
        Path fixtures =
                Path.of(System.getProperty("weft.root"), "compiler/cli/src/test/resources/dev/weft/cli/internal");
        Dataset<Row> customers = cluster.spark()
                .read()
                .schema("id string, `Spent (EUR)` double, visits int, city string, plan string, remark string")
                .option("header", true)
                .option("escape", "\"")
                .csv(fixtures.resolve("customers.csv").toString());
        List<Row> scored;
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), Onnx.load(fixtures.resolve("customers.onnx")))) {
            Dataset<Row> result = scorer.score(customers);
            assertThat(result.schema().apply("output_probability").metadata().getStringArray("class_labels"))
                    .containsExactly("=gone", "fidèle", "unsure");
            scored = result.select("output_label", "output_probability").collectAsList();
        }
        List<String> expected = Files.readAllLines(fixtures.resolve("customer-scores.csv"));
        assertThat(scored).zipSatisfy(expected.subList(1, expected.size()), (row, line) -> {
            String[] cells = line.split(",");
            assertThat(row.getString(0)).isEqualTo(cells[0]);
            assertThat(row.<Float>getList(1).get(0)).isCloseTo(Float.parseFloat(cells[1]), within(1e-6f));
        });
    }

    @Test
    void everyTypeOfOutputArrivesAndOtherColumnsPassThrough(Cluster cluster) {
        Graph g = new Graph();
        Tensor x = g.input("in.x", DType.U8, Shape.of(Features.BATCH, Dim.of(2), Dim.dynamic("n")));
        for (DType type : List.of(DType.BOOL, DType.U8, DType.U32, DType.F16, DType.F64)) {
            g.output("all_" + type, x.cast(type));
            g.output("one_" + type, x.max(1, 2).cast(type));
        }
        Dataset<Row> data = cluster.spark()
                .sql(
                        "select array(array(0, 200), array(3, 4)) as `in.x`, map('k', 1.50) as m, named_struct('a', 'é') as s");
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), g)) {
            assertThat(scorer.score(data).first().json()).isEqualTo("""
                            {"in.x":[[0,200],[3,4]],"m":{"k":1.50},"s":{"a":"é"},\
                            "all_bool":[[false,true],[true,true]],"one_bool":true,\
                            "all_u8":[[0,200],[3,4]],"one_u8":200,\
                            "all_u32":[[0,200],[3,4]],"one_u32":200,\
                            "all_f16":[[0.0,200.0],[3.0,4.0]],"one_f16":200.0,\
                            "all_f64":[[0.0,200.0],[3.0,4.0]],"one_f64":200.0}""");
        }
    }

    /** Each of these changes on its way through Java's objects. */
    @Test
    void otherColumnsKeepTheirBits(Cluster cluster) {
        Dataset<Row> data = cluster.spark()
                .range(0, 40, 1, 2)
                .selectExpr(
                        "cast(id as float) as x",
                        "cast(unhex(concat('ff', hex(id + 128))) as string) as text",
                        "date_add(date'1582-10-01', cast(id as int)) as day",
                        "timestamp'1582-10-10 12:00:00' as moment",
                        "make_interval(1, 2, 3, 4, 5, 6, id) as span",
                        "cast(make_dt_interval(1, 2, 3, id) as interval day to hour) as hours",
                        "map_from_arrays(sequence(id + 9, id, -1), sequence(1, 10)) as ordered",
                        "array(named_struct('s', cast(x'c328' as string))) as nested",
                        "cast(null as decimal(38, 30)) as nothing");
        String[] exact = {
            "hex(text)",
            "unix_date(day)",
            "unix_micros(moment)",
            "string(span)",
            "string(hours)",
            "string(map_keys(ordered))",
            "hex(nested[0].s)",
            "nothing"
        };
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), doubling())) {
            assertThat(scorer.score(data).selectExpr(exact).collectAsList())
                    .isEqualTo(data.selectExpr(exact).collectAsList());
        }
    }

    @Test
    void theDatasetsOwnColumnsReferToItsScores(Cluster cluster) {
        Metadata unit = new MetadataBuilder().putString("unit", "m").build();
        Dataset<Row> data = cluster.spark()
                .range(0, 3, 1, 1)
                .select(col("id"), col("id").plus(10).as("x", unit))
                .as("t");
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), doubling())) {
            Dataset<Row> scored = scorer.score(data);
            assertThat(scored.drop("y").schema()).isEqualTo(data.schema());
            assertThat(scored.filter(data.col("id").gt(1))
                            .select(data.col("id"), col("t.x"), scored.col("y"))
                            .collectAsList())
                    .containsExactly(RowFactory.create(2L, 12L, 24f));
            // Spark must tell the two copies of each column apart, whichever side it renames.
            Dataset<Row> neighbours = data.as("a")
                    .join(scored.as("b"), expr("a.id + 1 = b.id"))
                    .union(data.as("a").join(scored.as("b"), expr("a.id = b.id + 2")));
            assertThat(neighbours.selectExpr("a.x", "y").collectAsList())
                    .containsExactlyInAnyOrder(
                            RowFactory.create(10L, 22f), RowFactory.create(11L, 24f), RowFactory.create(12L, 20f));
            assertThat(scored.join(data, "id").count()).isEqualTo(3);
            Dataset<Row> twice = scorer.score(scored.withColumnRenamed("y", "z"));
            assertThat(twice.select("y", "z").orderBy(data.col("id").desc()).first())
                    .isEqualTo(RowFactory.create(24f, 24f));
            assertThatThrownBy(() -> scorer.score(data.select("x")).filter("id > 1"))
                    .isInstanceOf(AnalysisException.class);
        }
    }

    @Test
    void aStreamCanBeScored(Cluster cluster, @TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("rows.csv"), "1\n2\n");
        Dataset<Row> stream = cluster.spark().readStream().schema("x float").csv(folder.toString());
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), doubling())) {
            scorer.score(stream)
                    .writeStream()
                    .format("memory")
                    .queryName("streamed")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination();
        }
        assertThat(cluster.spark().table("streamed").collectAsList())
                .containsExactly(RowFactory.create(1f, 2f), RowFactory.create(2f, 4f));
    }

    @Test
    void scoringFitsBetweenFunctionsOfRows(Cluster cluster) {
        MapFunction<Row, Float> first =
                row -> row.<Float>getList(row.fieldIndex("p")).get(0);
        float expected = Features.classifier()
                .compile()
                .run(Map.of("x", Features.vectors(new long[] {0})))
                .get("p")
                .toFloatArray()[0];
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), Features.classifier())) {
            Dataset<Row> scored = scorer.score(Features.rows(cluster.spark().range(0, 1, 1, 1)));
            assertThat(scored.map(first, Encoders.FLOAT()).collectAsList().get(0))
                    .isCloseTo(expected, within(1e-5f));
        }
    }

    @Test
    void aBadRowFailsTheJobOrIsKeptWithItsReason(Cluster cluster) {
        Dataset<Row> data = Features.rows(cluster.spark().range(0, 4, 1, 1))
                .selectExpr("case id when 1 then null when 2 then slice(x, 1, 5) else x end as x");
        SparkScorer scorer = SparkScorer.of(cluster.spark(), Features.classifier());
        assertThatThrownBy(() -> scorer.score(data).collectAsList())
                .isInstanceOf(SparkException.class)
                .hasMessageContaining("row 1 of partition 0: column 'x' is null");

        List<Row> kept = scorer.keepBadRows("reason").score(data).collectAsList();
        assertThat(kept).extracting(row -> row.isNullAt(row.fieldIndex("p"))).containsExactly(false, true, true, false);
        assertThat(kept)
                .extracting(row -> row.<String>getAs("reason"))
                .containsExactly(
                        null, "column 'x' is null", "column 'x' has the shape [5], but the graph takes f32[12]", null);
        scorer.close();
        scorer.close();
    }

    private static Graph doubling() {
        Graph g = new Graph();
        g.output("y", g.input("x", DType.F32, Shape.of(Features.BATCH)).mul(2));
        return g;
    }
}
