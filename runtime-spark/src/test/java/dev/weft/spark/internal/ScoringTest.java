package dev.weft.spark.internal;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import scala.Function1;
import scala.reflect.ClassTag;

/** What a task does with a partition. None of it needs a cluster. */
class ScoringTest {
    private static final Dim<?> BATCH = Dim.dynamic("batch");
    private static final Dim<?> N = Dim.dynamic("n");

    private final Graph g = new Graph();

    /** Null where a test takes the graph's own. */
    private RowSignature signature;

    @Test
    void rowsOfMixedSizesKeepTheirOrderAndShareRuns() {
        Tensor x = g.input("x", I32, Shape.of(BATCH, N));
        g.output("sum", x.sum(1));
        g.output("company", g.size(BATCH).untyped().broadcastTo(Shape.of(BATCH)));
        SplittableRandom random = new SplittableRandom(1);
        int[] lengths = random.ints(1000, 0, 5).toArray();
        List<Row> scored = score(
                "x array<int>",
                IntStream.range(0, lengths.length)
                        .mapToObj(i ->
                                row(array(Collections.nCopies(lengths[i], i).toArray())))
                        .toArray(Row[]::new));
        assertThat(scored.stream().mapToInt(row -> row.getInt(1)).toArray())
                .containsExactly(IntStream.range(0, lengths.length)
                        .map(i -> i * lengths[i])
                        .toArray());
        assertThat(scored).allMatch(row -> row.getLong(2) <= 4);
        assertThat(scored).filteredOn(row -> row.getLong(2) == 4).hasSizeGreaterThan(950);
    }

    @Test
    void readsABoundedStretchAheadOfAnEndlessPartition() {
        g.output("sum", g.input("x", I32, Shape.of(BATCH, N)).sum(1));
        AtomicInteger read = new AtomicInteger();
        Iterator<InternalRow> endless = internal(
                "x array<int>", Stream.generate(() -> row(read.getAndIncrement() == 0 ? array(1, 2) : array(1))));
        assertThat(scoring("x array<int>").apply(g.compile(), endless).next().getInt(1))
                .isEqualTo(3);
        assertThat(read).hasValue(16 * 4);
    }

    @Test
    void saysWhatIsWrongWithEachBadRowAndScoresItsNeighbours() {
        Tensor ids = g.input("ids", DType.U8, Shape.of(BATCH, N));
        Tensor weights = g.input("weights", F32, Shape.of(BATCH, N, Dim.of(2)));
        Tensor table = g.constant(NdArray.of(new float[] {10, 20, 30}, 3));
        g.output("y", table.gather(0, ids.cast(I32)).mul(weights.sum(2)).sum(1));
        Object pair = array(array(0.5, 1.5));
        List<Row> scored = score(
                "ids array<long>, weights array<array<double>>",
                row(array(0L), pair),
                row(array(3L), pair),
                row(array(2L), pair),
                row(null, pair),
                row(array((Object) null), pair),
                row(array(256L), pair),
                row(array(0L, 1L), pair),
                row(array(0L), array(array(1.0))),
                row(array(0L, 1L), array(array(1.0, 2.0), array(1.0))),
                row(array(), array()),
                row(array(1L), pair));
        assertThat(scored)
                .extracting(row -> row.get(2))
                .containsExactly(20f, null, 60f, null, null, null, null, null, null, 0f, 40f);
        List<String> reasons = List.of(
                "index 3",
                "column 'ids' is null",
                "column 'ids' holds a null",
                "256, which is beyond the range of u8",
                "n is 2 from input 'ids'",
                "has the shape [1, 1], but the graph takes f32[any, 2]",
                "ragged");
        assertThat(scored.stream().filter(row -> !row.isNullAt(3)).toList())
                .zipSatisfy(
                        reasons, (row, reason) -> assertThat(row.getString(3)).contains(reason));
    }

    @Test
    void aFixedShapeMayComeFlatAndAFixedBatchOfOneRunsRowByRow() {
        Tensor image = g.input("image", DType.F16, 1, 2, 2);
        g.output("y", image.select(2, 1).mul(g.input("gain", DType.F16, 1, 1)));
        List<Row> scored = score(
                "image array<int>, gain float",
                row(array(1, 2, 3, 4), 1f),
                row(array(5, 6, 7, 8), 0.5f),
                row(array(1, 2, 3), 1f));
        assertThat(scored)
                .extracting(row -> row.isNullAt(2) ? null : (Object) row.getList(2))
                .containsExactly(array(2f, 4f), array(3f, 4f), null);
        assertThat(scored.get(2).getString(3)).contains("has 3 values, but the graph takes 4");
    }

    @Test
    void plainColumnsFillAMatrixAndNullsAreMissingOnRequest() {
        g.output("y", g.input("x", F32, Shape.of(BATCH, Dim.of(3))).neg());
        signature = Scoring.signatureOf(g).withColumns("x", List.of("a", "b c", "d"));
        String schema = "D boolean, b_c double, a int";
        Row[] rows = {row(true, 2.5, 3), row(false, null, 4)};
        assertThat(score(schema, rows).get(1).getString(4)).isEqualTo("column 'b_c' is null");
        signature = signature.withNullsMissing(true);
        assertThat(score(schema, rows))
                .extracting(row -> (Object) row.getList(3))
                .containsExactly(array(-3f, -2.5f, -1f), array(-4f, Float.NaN, -0f));
        refused(() -> scoring("d string, b_c int, a int"), "column 'd' is string, but the graph takes f32[3]");
        refused(() -> signature.withColumns("x", List.of("a", "b")), "2 columns cannot fill");
        signature = signature.withColumns("x", List.of("a+b", "a-b", "d"));
        refused(() -> scoring("`a+b` int, d int"), "column 'a+b' fits both 'a+b' and 'a-b'");
        refused(() -> signature.withColumns("z", List.of("a")), "no input 'z'");
    }

    @Test
    void anOutputThatDoesNotCountRowsIsNoFaultOfARow() {
        g.output("y", g.input("x", I32, Shape.of(BATCH, N)).transpose(0, 1));
        refused(() -> score("x array<int>", row(array(1, 2))), "its first axis must count them");
    }

    @Test
    void refusesColumnsThatDoNotFit() {
        g.output("y", g.input("x", I32, Shape.of(BATCH, N)).neg());
        refused(() -> scoring("z array<int>"), "the columns are [z]");
        refused(() -> scoring("x array<int>, x array<int>"), "columns 1 and 2 both have the name 'x'");
        refused(() -> scoring("x array<float>"), "Make it array<int>");
        refused(() -> scoring("x int"), "column 'x' is int");
        refused(() -> scoring("x array<int>, Y int"), "'y', but that name is taken");
        refused(() -> scoring("x array<int>, reason int"), "'reason', but that name is taken");
        refused(() -> Batching.checkSize(0), "at least 1 row");
    }

    @Test
    void refusesGraphsThatCannotScoreRows() {
        State<Tensor> count = State.of("count", NdArray.scalar(0L));
        Map<String, UnaryOperator<Tensor>> faults = Map.of(
                "output 'y' has the shape []", x -> x.sum(),
                "input 'w' has the shape [3]",
                        x -> x.add(x.graph().input("w", F32, 3).sum()),
                "draws random numbers", x -> x.dropout(0.5),
                "Spark has no type", x -> x.cast(DType.U64),
                "dimensions [n]", x -> x.add(x.graph().size(N).untyped().cast(F32)),
                "assigns state",
                        x -> {
                            x.graph().assign(count, x.graph().read(count).add(1));
                            return x;
                        });
        faults.forEach((reason, function) -> {
            Graph graph = new Graph();
            graph.output("y", function.apply(graph.input("x", F32, Shape.of(BATCH))));
            refused(() -> Scoring.signatureOf(graph), reason);
        });
    }

    @Test
    void whatSparkStoresSurvivesKryo() {
        g.output("y", g.input("x", I32, Shape.of(BATCH)).neg());
        ShippedGraph graph = new ShippedGraph(g);
        assertThat(graph.program()).isSameAs(graph.program());
        Example example = throughKryo(new Example(List.of(NdArray.scalar(4))));
        WeightedSums sums = new WeightedSums();
        Map<String, NdArray> inputs = Example.stack(Scoring.signatureOf(g).inputs(), List.of(example));
        sums.addRun("y", throughKryo(graph).program().run(inputs).get("y"), 3);
        assertThat(throughKryo(sums).mean("y")).containsExactly(-4);
    }

    private static <T> T throughKryo(T value) {
        SerializerInstance kryo = new KryoSerializer(new SparkConf()).newInstance();
        ClassTag<T> tag = ClassTag.apply(value.getClass());
        return kryo.deserialize(kryo.serialize(value, tag), tag);
    }

    private Scoring scoring(String schema) {
        return Scoring.of(
                signature == null ? Scoring.signatureOf(g) : signature, StructType.fromDDL(schema), 4, "reason");
    }

    private List<Row> score(String schema, Row... rows) {
        Scoring scoring = scoring(schema);
        Function1<Object, Object> toJava = CatalystTypeConverters.createToScalaConverter(scoring.schema());
        List<Row> scored = new ArrayList<>();
        scoring.apply(g.compile(), internal(schema, Stream.of(rows)))
                .forEachRemaining(row -> scored.add((Row) toJava.apply(row)));
        return scored;
    }

    private static Iterator<InternalRow> internal(String schema, Stream<Row> rows) {
        Function1<Object, Object> toSpark =
                CatalystTypeConverters.createToCatalystConverter(StructType.fromDDL(schema));
        return rows.map(row -> (InternalRow) toSpark.apply(row)).iterator();
    }

    private static Row row(Object... cells) {
        return RowFactory.create(cells);
    }

    private static Object array(Object... items) {
        return Arrays.asList(items);
    }

    private static void refused(Runnable call, String reason) {
        assertThatThrownBy(call::run).isInstanceOf(InvalidInputException.class).hasMessageContaining(reason);
    }
}
