package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.io.Npz;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Taggers, detectors and {@code EmbeddingBag}, as PyTorch exports them, agree with ONNX Runtime from one compilation.
 *
 * <p>It runs the miniatures that {@code tests/fixtures/export_control_flow.py} made, or the folder in {@code weft.controlExports}.
 */
class DataDependentExportsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "lstm_tagger",
                "gru_tagger",
                "embedding_bag",
                "ssdlite",
                "faster_rcnn",
                "recommender",
                "mel_front_end"
            })
    void agreesWithOnnxRuntime(String name) throws Exception {
        Path miniatures = Path.of(URI.create(getClass().getResource("control").toString()));
        Path folder = Path.of(System.getProperty("weft.controlExports", miniatures.toString()));
        Map<String, Map<String, NdArray>> runs = new TreeMap<>();
        Npz.read(folder.resolve(name + ".npz")).forEach((key, array) -> {
            String[] parts = key.split("\\.", 2);
            runs.computeIfAbsent(parts[0], run -> new HashMap<>()).put(parts[1], array);
        });
        assertThat(runs).hasSizeGreaterThan(1);
        Path model = folder.resolve(name + ".onnx");
        try (Program program = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            for (Map<String, NdArray> inputs : runs.values()) {
                oracle.assertAgrees(inputs, program.run(inputs), 1e-4);
            }
            assertThat(program.statistics().compilations()).isOne();
        }
    }
}
