package dev.weft.benchmarks;

import com.google.protobuf.CodedOutputStream;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.io.WeftFile;
import dev.weft.onnx.Onnx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The time to load and to compile a graph, against its count of ONNX nodes. It should grow linearly. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 2, time = 1)
@Fork(
        value = 1,
        jvmArgsAppend = {"--add-modules=jdk.incubator.vector", "-Xms3g", "-Xmx3g"})
public class CompileScaling {
    private static final int WIDTH = 8;

    /** How the nodes are connected. */
    public enum Form {
        /** Elementwise operations, each on the result of the last. */
        CHAIN,
        /** Short branches from one input, which one concatenation joins. */
        WIDE,
        /** Layers of norm, product and activation, each added to its own input. */
        RESIDUAL
    }

    @Param
    public Form form = Form.CHAIN;

    /** Largest first, so that within one JVM ({@code -f 0}) a cold JIT can only count against linear growth. */
    @Param({"100000", "10000", "1000"})
    public int nodes;

    private Path onnx = Path.of("");
    private Path weft = Path.of("");
    private Graph graph = new Graph();

    @Setup
    public void writeFiles() throws IOException {
        onnx = Files.write(Files.createTempFile("scaling", ".onnx"), new Model().of(form, nodes));
        graph = loadOnnx();
        weft = Files.createTempFile("scaling", ".weft");
        WeftFile.write(weft, graph);
    }

    @TearDown
    public void deleteFiles() throws IOException {
        Files.delete(onnx);
        Files.delete(weft);
    }

    @Benchmark
    public Graph loadOnnx() throws IOException {
        return Onnx.load(onnx);
    }

    @Benchmark
    public Graph loadWeft() throws IOException {
        return WeftFile.read(weft);
    }

    /** Both files give the same graph, so there is one compilation to time. */
    @Benchmark
    public Program compile() {
        return graph.compile();
    }

    /** Writes an ONNX model of one input, {@code f32[batch, WIDTH]}. The field numbers are those of onnx.proto. */
    private static final class Model {
        private static final int FLOAT = 1;
        private static final int INTEGER_ATTRIBUTE = 2;
        private static final int IR_VERSION = 8;
        private static final int OPSET = 17;

        private final ByteArrayOutputStream graph = new ByteArrayOutputStream();
        private final SplittableRandom random = new SplittableRandom(0);
        private int nodeCount;
        private int weightCount;

        byte[] of(Form form, int nodes) throws IOException {
            String output = switch (form) {
                case CHAIN -> chain(nodes);
                case WIDE -> wide(nodes);
                case RESIDUAL -> residual(nodes);
            };
            byte[] shape = message(1, message(2, "batch"), 1, message(1, WIDTH));
            graph.write(message(11, message(1, "x", 2, message(1, message(1, FLOAT, 2, shape)))));
            graph.write(message(12, message(1, output)));
            return message(1, IR_VERSION, 7, graph.toByteArray(), 8, message(2, OPSET));
        }

        private String chain(int nodes) throws IOException {
            String x = "x";
            while (nodeCount < nodes) {
                x = node("Tanh", node("Add", node("Mul", x, weight(WIDTH)), weight(WIDTH)));
            }
            return x;
        }

        private String wide(int nodes) throws IOException {
            List<String> branches = new ArrayList<>();
            while (nodeCount < nodes) {
                branches.add(node("Relu", node("Add", node("Mul", "x", weight(WIDTH)), weight(WIDTH))));
            }
            return node("Concat", branches, message(5, message(1, "axis", 3, 1, 20, INTEGER_ATTRIBUTE)));
        }

        private String residual(int nodes) throws IOException {
            String x = "x";
            while (nodeCount < nodes) {
                String normal = node("LayerNormalization", x, weight(WIDTH), weight(WIDTH));
                String product = node("Add", node("MatMul", normal, weight(WIDTH, WIDTH)), weight(WIDTH));
                x = node("Add", x, node("Relu", product));
            }
            return x;
        }

        private String node(String operator, String... inputs) throws IOException {
            return node(operator, List.of(inputs), new byte[0]);
        }

        private String node(String operator, List<String> inputs, byte[] attributes) throws IOException {
            String name = "value" + nodeCount++;
            ByteArrayOutputStream node = new ByteArrayOutputStream();
            for (String input : inputs) {
                node.write(message(1, input));
            }
            node.write(message(2, name, 4, operator));
            node.write(attributes);
            graph.write(message(1, node.toByteArray()));
            return name;
        }

        /** The values are random, so that no two weights, and so no two nodes, are merged. */
        private String weight(int... shape) throws IOException {
            String name = "weight" + weightCount++;
            ByteArrayOutputStream tensor = new ByteArrayOutputStream();
            int count = 1;
            for (int size : shape) {
                tensor.write(message(1, size));
                count *= size;
            }
            ByteBuffer values = ByteBuffer.allocate(Float.BYTES * count).order(ByteOrder.LITTLE_ENDIAN);
            while (values.hasRemaining()) {
                values.putFloat(random.nextFloat());
            }
            tensor.write(message(2, FLOAT, 8, name, 9, values.array()));
            graph.write(message(5, tensor.toByteArray()));
            return name;
        }

        /** Encodes field numbers, each followed by its value. Encoded fields can be joined by concatenation. */
        private static byte[] message(Object... fields) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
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
}
