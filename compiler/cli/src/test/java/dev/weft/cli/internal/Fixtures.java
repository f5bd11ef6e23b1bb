package dev.weft.cli.internal;

import com.google.protobuf.CodedOutputStream;
import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.io.WeftFile;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Writes small graphs and ONNX test cases. */
final class Fixtures {
    private static final int ONNX_FLOAT = 1;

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

    /** Writes a case that applies one operator to [-1, 2] and expects the given pair. */
    static Path onnxCase(Path folder, String operator, float... expected) throws IOException {
        Path data = Files.createDirectories(folder.resolve("test_data_set_0"));
        byte[] type = message(1, message(1, ONNX_FLOAT, 2, message(1, message(1, 2))));
        byte[] node = message(1, "x", 2, "y", 4, operator);
        byte[] graph = message(1, node, 2, "case", 11, message(1, "x", 2, type), 12, message(1, "y", 2, type));
        Files.write(folder.resolve("model.onnx"), message(1, 8, 7, graph, 8, message(2, 17)));
        Files.write(data.resolve("input_0.pb"), tensor("x", -1, 2));
        Files.write(data.resolve("output_0.pb"), tensor("y", expected));
        return folder;
    }

    private static byte[] tensor(String name, float... values) throws IOException {
        ByteBuffer raw = ByteBuffer.allocate(Float.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        raw.asFloatBuffer().put(values);
        return message(1, values.length, 2, ONNX_FLOAT, 8, name, 9, raw.array());
    }

    /** Encodes field numbers, each followed by its value. */
    private static byte[] message(Object... fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        for (int i = 0; i < fields.length; i += 2) {
            int field = (Integer) fields[i];
            if (fields[i + 1] instanceof Integer number) {
                out.writeInt32(field, number);
            } else if (fields[i + 1] instanceof String text) {
                out.writeString(field, text);
            } else {
                out.writeByteArray(field, (byte[]) fields[i + 1]);
            }
        }
        out.flush();
        return bytes.toByteArray();
    }
}
