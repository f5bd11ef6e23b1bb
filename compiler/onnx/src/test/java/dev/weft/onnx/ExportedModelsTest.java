package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Exports by both of PyTorch's exporters agree with ONNX Runtime, at several sizes from one compilation.
 *
 * <p>It runs the miniatures that {@code tests/fixtures/export_models.py} made and the forms that {@code derived_models.py}
 * made of them, or the folder in {@code weft.exports}.
 */
class ExportedModelsTest {
    private static final List<Map<String, Long>> BINDINGS = List.of(
            Map.of("batch", 1L, "length", 1L), Map.of("batch", 3L, "length", 19L), Map.of("batch", 1L, "length", 64L));

    static Path miniatures() {
        return Path.of(
                URI.create(ExportedModelsTest.class.getResource("exports").toString()));
    }

    static List<Path> exports() throws IOException {
        String folder = System.getProperty("weft.exports");
        try (Stream<Path> files = Files.list(folder == null ? miniatures() : Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(".onnx"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("exports")
    void agreesWithOnnxRuntime(Path model) throws Exception {
        Random random = new Random(1);
        try (Program program = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            for (Map<String, Long> binding : BINDINGS) {
                Map<String, NdArray> inputs = new HashMap<>();
                program.inputs()
                        .forEach((name, spec) ->
                                inputs.put(name, input(name, spec.type().evaluate(binding::get), random)));
                Map.Entry<String, NdArray> first =
                        oracle.run(inputs).entrySet().iterator().next();
                NdArray expected = first.getValue();
                NdArray actual = program.run(inputs).get(first.getKey());
                assertThat(actual.shape()).isEqualTo(expected.shape());
                assertThat(Oracle.relativeError(actual, expected))
                        .as("%s at %s", model.getFileName(), binding)
                        .isLessThan(roundsActivations(model) ? 5e-2 : 1e-4);
            }
        }
    }

    /** Two right runtimes may round a value at a boundary to different codes, and later layers spread that step. */
    private static boolean roundsActivations(Path model) {
        return model.toString().matches(".*(?<!-q4)-(qdq|qoperator|int8).*");
    }

    /** Returns an input by its usual name. Each row of a mask has more padding than the one before. */
    static NdArray input(String name, long[] shape, Random random) {
        if (name.equals("images")) {
            return OperatorsTest.random(random, DType.F32, shape);
        }
        long length = shape[1];
        LongStream positions = LongStream.range(0, shape[0] * length);
        LongStream values = switch (name) {
            case "attention_mask" -> positions.map(i -> i % length < Math.max(1, length - 2 * (i / length)) ? 1 : 0);
            case "token_type_ids" -> positions.map(i -> random.nextInt(2));
            default -> positions.map(i -> random.nextInt(64));
        };
        return NdArray.of(values.toArray(), shape);
    }
}
