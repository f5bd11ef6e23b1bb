package example;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Runs all-MiniLM-L6-v2 on "hello world", and checks how the result begins. */
public final class Embed {
    private static final double[] FROM_ONNX_RUNTIME = {0.17644431, 0.03936609, 0.07790175, 0.25854185};

    private Embed() {}

    public static void main(String[] args) throws IOException {
        NdArray states = Onnx.load(Path.of(args[0]))
                .compile()
                .run(Map.of(
                        "input_ids", NdArray.of(new long[] {101, 7592, 2088, 102}, 1, 4),
                        "attention_mask", NdArray.of(new long[] {1, 1, 1, 1}, 1, 4),
                        "token_type_ids", NdArray.zeros(DType.I64, 1, 4)))
                .get("last_hidden_state");
        for (int i = 0; i < FROM_ONNX_RUNTIME.length; i++) {
            if (!(Math.abs(states.getDouble(i) - FROM_ONNX_RUNTIME[i]) < 1e-5)) {
                throw new AssertionError("element " + i + " is " + states.getDouble(i));
            }
        }
        System.out.println("agrees: " + states);
    }
}
