package dev.weft.gpu;

import dev.weft.Graph;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.io.InputStream;

/** The sentence encoder all-MiniLM-L6-v2, which is on the tests' class path. */
final class MiniLm {
    private MiniLm() {}

    static InputStream open() {
        return MiniLm.class.getResourceAsStream("/all-minilm-l6-v2.onnx");
    }

    static Graph load() throws IOException {
        try (InputStream in = open()) {
            return Onnx.load(in);
        }
    }
}
