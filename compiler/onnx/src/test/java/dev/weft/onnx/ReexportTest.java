package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.io.Npz;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Models that are imported and exported again give in ONNX Runtime what their originals do. */
class ReexportTest {
    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({
        "linear, half_pixel, 9, 300, true",
        "linear, pytorch_half_pixel, 3, 4, true",
        "linear, align_corners, 11, 13, true",
        "linear, asymmetric, 10, 14, true",
        "linear, half_pixel, 5, 14, false",
        "cubic, half_pixel, 10, 14, false"
    })
    void aBilinearResizeIsOneOperator(String mode, String grid, int rows, int columns, boolean whole) throws Exception {
        byte[] model = ModelText.model(
                18,
                "in x f32[2,3,5,7]; const s i64[4] 2 3 %d %d; y = Resize(x,_,_,s) mode=%s coordinate_transformation_mode=%s; out y"
                        .formatted(rows, columns, mode, grid));
        byte[] again = assertAgrees(model, Map.of("x", OperatorsTest.random(random, DType.F32, 2, 3, 5, 7)));
        assertThat(new String(again, StandardCharsets.ISO_8859_1).contains("Gather"))
                .isNotEqualTo(whole);
    }

    @ParameterizedTest
    @ValueSource(strings = {") center_point_box=0", ",least) center_point_box=1"})
    void suppression(String ending) throws Exception {
        byte[] model = ModelText.model(
                11,
                "in b f32[n,k,4]; in s f32[n,m,k]; const most i64[1] 4; const iou f32[1] .1; const least f32[1] .5;"
                        + " p = Abs(b); y = NonMaxSuppression(p,s,most,iou" + ending + "; out y");
        for (int boxes : new int[] {1, 3, 40}) {
            assertAgrees(
                    model,
                    Map.of(
                            "b",
                            OperatorsTest.random(random, DType.F32, 2, boxes, 4),
                            "s",
                            OperatorsTest.random(random, DType.F32, 2, 3, boxes)));
        }
    }

    @Test
    void reductionsOfNoIntegersKeepTheirValues() throws Exception {
        Graph g = new Graph();
        Tensor x = g.input("x", DType.I64, Shape.of(Dim.dynamic("n")));
        g.output("all", x.gt(0).all().cast(DType.I64));
        g.output("any", x.gt(0).any().cast(DType.I64));
        Graph extremes = ModelStructureTest.load(
                ModelText.model(18, "in x i64[n]; most = ReduceMax(x); least = ReduceMin(x); out most; out least"));
        g.call(extremes, Map.of("x", x)).forEach(g::output);

        try (Oracle copy = new Oracle(exported(g))) {
            assertThat(copy.run(Map.of("x", NdArray.zeros(DType.I64, 0))))
                    .isEqualTo(Map.of(
                            "all", NdArray.scalar(1L),
                            "any", NdArray.scalar(0L),
                            "most", NdArray.of(new long[] {Long.MIN_VALUE}, 1),
                            "least", NdArray.of(new long[] {Long.MAX_VALUE}, 1)));
            Map<String, NdArray> some = Map.of("x", NdArray.of(new long[] {-3, 7}, 2));
            assertThat(copy.run(some)).isEqualTo(g.compile().run(some));
        }
    }

    @Test
    void aDetectorWithItsPostProcessing() throws Exception {
        Path folder = Path.of(URI.create(getClass().getResource("control").toString()));
        Map<String, NdArray> runs = Npz.read(folder.resolve("ssdlite.npz"));
        String first = runs.keySet().iterator().next().split("\\.", 2)[0] + ".";
        Map<String, NdArray> inputs = new HashMap<>();
        runs.forEach((key, array) -> {
            if (key.startsWith(first)) {
                inputs.put(key.substring(first.length()), array);
            }
        });
        assertAgrees(Files.readAllBytes(folder.resolve("ssdlite.onnx")), inputs);
    }

    static byte[] exported(Graph graph) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        Onnx.save(file, graph);
        return file.toByteArray();
    }

    private static byte[] assertAgrees(byte[] model, Map<String, NdArray> inputs) throws Exception {
        byte[] again = exported(ModelStructureTest.load(model));
        try (Oracle original = new Oracle(model);
                Oracle copy = new Oracle(again)) {
            original.assertAgrees(inputs, copy.run(inputs), 1e-4);
        }
        return again;
    }
}
