package dev.weft.onnx.internal.model;

import java.util.ArrayList;
import java.util.List;

/** The value of a node's attribute. A single number is a list of one. */
public sealed interface Attribute {
    /** Nothing changes the array. */
    record Integers(long[] array) implements Attribute {
        public Integers(List<Long> values) {
            this(values.stream().mapToLong(Long::longValue).toArray());
        }

        public List<Long> values() {
            List<Long> values = new ArrayList<>(array.length);
            for (long value : array) {
                values.add(value);
            }
            return values;
        }
    }

    /** Nothing changes the array. */
    record Floats(float[] array) implements Attribute {
        public Floats(List<Float> values) {
            this(new float[values.size()]);
            for (int i = 0; i < array.length; i++) {
                array[i] = values.get(i);
            }
        }

        public List<Float> values() {
            List<Float> values = new ArrayList<>(array.length);
            for (float value : array) {
                values.add(value);
            }
            return values;
        }
    }

    record Texts(List<String> values) implements Attribute {}

    record Text(String value) implements Attribute {}

    record Tensor(Weight weight) implements Attribute {}

    record Subgraph(OnnxGraph graph) implements Attribute {}

    /** Inside a function, stands for an attribute of the call. */
    record Reference(String name) implements Attribute {}

    /** A kind of value that no supported operator takes. */
    record Other() implements Attribute {}
}
