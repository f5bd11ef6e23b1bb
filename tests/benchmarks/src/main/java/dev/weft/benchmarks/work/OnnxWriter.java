package dev.weft.benchmarks.work;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;

/** Writes a small ONNX model, so that ONNX Runtime can be timed without Python. The numbers are those of onnx.proto. */
final class OnnxWriter {
    private static final int IR_VERSION = 10;
    private static final int INTEGER_ATTRIBUTE = 2;

    private final Message graph = new Message().text(2, "benchmark");
    private int values;

    /** The newest set for which ONNX Runtime's fusions are all written. */
    private int opset = 20;

    /** Moves to the later operator set that the next operator needs. */
    OnnxWriter since(int version) {
        opset = version;
        return this;
    }

    String input(String name, NdArray example) {
        Message shape = new Message();
        for (long length : example.shape()) {
            shape.message(1, new Message().number(1, length));
        }
        graph.message(11, valueInfo(name, tensorType(example.dtype()).message(2, shape)));
        return name;
    }

    void output(String name, DType type) {
        graph.message(12, valueInfo(name, tensorType(type)));
    }

    String constant(double scalar) {
        return constant(NdArray.scalar((float) scalar));
    }

    /** Adds an f32 or i64 initializer. */
    String constant(NdArray array) {
        ByteBuffer bytes;
        if (array.data() instanceof long[] longs) {
            bytes = ByteBuffer.allocate(longs.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            bytes.asLongBuffer().put(longs);
        } else {
            float[] floats = (float[]) array.data();
            bytes = ByteBuffer.allocate(floats.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            bytes.asFloatBuffer().put(floats);
        }
        String name = newName();
        Message tensor = new Message().number(2, code(array.dtype())).text(8, name);
        for (long length : array.shape()) {
            tensor.number(1, length);
        }
        graph.message(5, tensor.bytes(9, ByteString.copyFrom(bytes)));
        return name;
    }

    /** Adds a node, and returns the name of its output. */
    String node(String operator, String... inputs) {
        return node(operator, Map.of(), inputs);
    }

    String node(String operator, Map<String, Integer> attributes, String... inputs) {
        return node(operator, 1, attributes, inputs);
    }

    /** Adds a node of several outputs, and returns the name of the first. */
    String node(String operator, int outputs, Map<String, Integer> attributes, String... inputs) {
        String name = newName();
        Message node = new Message().text(2, name).text(4, operator);
        for (int more = 1; more < outputs; more++) {
            node.text(2, newName());
        }
        for (String input : inputs) {
            node.text(1, input);
        }
        attributes.forEach((key, value) ->
                node.message(5, new Message().text(1, key).number(3, value).number(20, INTEGER_ATTRIBUTE)));
        graph.message(1, node);
        return name;
    }

    byte[] toBytes() {
        return new Message()
                .number(1, IR_VERSION)
                .message(7, graph)
                .message(8, new Message().number(2, opset))
                .encoded()
                .toByteArray();
    }

    private String newName() {
        return "value" + values++;
    }

    private static Message valueInfo(String name, Message tensorType) {
        return new Message().text(1, name).message(2, new Message().message(1, tensorType));
    }

    private static Message tensorType(DType type) {
        return new Message().number(1, code(type));
    }

    private static int code(DType type) {
        return switch (type) {
            case F32 -> 1;
            case I64 -> 7;
            case F64 -> 11;
            default -> throw new IllegalArgumentException("no benchmark uses " + type);
        };
    }

    private static final class Message {
        private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

        Message number(int field, long value) {
            fields.mergeField(field, Field.newBuilder().addVarint(value).build());
            return this;
        }

        Message bytes(int field, ByteString value) {
            fields.mergeField(
                    field, Field.newBuilder().addLengthDelimited(value).build());
            return this;
        }

        Message text(int field, String value) {
            return bytes(field, ByteString.copyFromUtf8(value));
        }

        Message message(int field, Message value) {
            return bytes(field, value.encoded());
        }

        ByteString encoded() {
            return fields.build().toByteString();
        }
    }
}
