package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

@Sampled(0)
class MiniLmTest {
    @Test
    void agreesWithTheCpu() throws IOException {

        // Five tokens are the fewest that take the tiled products.
        Map<String, NdArray> inputs = Map.of(
                "input_ids", NdArray.of(new long[] {101, 7592, 2088, 102, 0}, 1, 5),
                "attention_mask", NdArray.of(new long[] {1, 1, 1, 1, 0}, 1, 5),
                "token_type_ids", NdArray.zeros(DType.I64, 1, 5));
        Graph model = MiniLm.load();
        try (Program gpu = model.compile(TestDevice.get())) {
            Map<String, NdArray> actual = gpu.run(inputs);
            model.compile()
                    .run(inputs)
                    .forEach((name, expected) -> assertThat(actual.get(name).toFloatArray())
                            .containsExactly(expected.toFloatArray(), within(1e-4f)));
        }
    }
}
