package dev.weft.cli.internal;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.io.WeftFile;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Small graphs and ONNX test cases. */
final class Fixtures {
    private Fixtures() {}

    static Path save(Path file, Consumer<Graph> recorder) throws IOException {
        Graph g = new Graph();
        recorder.accept(g);
        WeftFile.write(file, g);
        return file;
    }

    /** Saves y = x * n[:, None], for x f32[batch, 3] and n i32[batch]. */
    static Path scaleRows(Path folder) throws IOException {
        return save(folder.resolve("scale.weft"), g -> {
            Dim<?> batch = Dim.dynamic("batch");
            Tensor x = g.input("x", DType.F32, Shape.of(batch, Dim.of(3)));
            Tensor n = g.input("n", DType.I32, Shape.of(batch));
            g.output("y", x.mul(n.cast(DType.F32).unsqueeze(1)));
        });
    }

    /** Returns the model that {@code tests/fixtures/half_model.py} wrote. */
    static Path halfModel() {
        return Path.of(URI.create(Fixtures.class.getResource("halves.onnx").toString()));
    }

    /** Returns a miniature BERT, whose batch and length are dynamic. */
    static Path bertModel() {
        return Path.of(
                URI.create(Fixtures.class.getResource("bert-torchscript.onnx").toString()));
    }

    /** Returns a case that {@code tests/fixtures/onnx_cases.py} wrote: right, wrong or unknown. */
    static Path onnxCase(String name) {
        return Path.of(URI.create(Fixtures.class.getResource("cases/" + name).toString()));
    }
}
