package dev.weft.onnx.internal.trees;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.onnx.internal.model.Attribute;
import java.util.List;
import java.util.Map;

/** An ensemble's lists. Numbers may come as a list or as a tensor, and a missing list is empty. */
record TreeAttributes(Map<String, Attribute> byName) {
    long[] integers(String name) {
        Attribute attribute = byName.get(name);
        if (attribute instanceof Attribute.Integers integers) {
            return integers.array();
        }
        return attribute == null ? new long[0] : tensor(name).toLongArray();
    }

    long[] integers(String name, int length) {
        long[] values = integers(name);
        requireLength(name, values.length, length);
        return values;
    }

    /** As {@link #integers(String, int)}, with zeros for a missing list. */
    long[] flags(String name, int length) {
        return integers(name).length == 0 ? new long[length] : integers(name, length);
    }

    long integer(String name, long fallback) {
        return byName.containsKey(name) ? integers(name, 1)[0] : fallback;
    }

    double[] reals(String name) {
        if (byName.containsKey(name + "_as_tensor")) {
            return tensor(name + "_as_tensor").toDoubleArray();
        }
        Attribute attribute = byName.get(name);
        if (attribute instanceof Attribute.Floats floats) {
            return NdArray.of(floats.array(), floats.array().length).toDoubleArray();
        }
        return attribute == null ? new double[0] : tensor(name).toDoubleArray();
    }

    double[] reals(String name, int length) {
        double[] values = reals(name);
        requireLength(name, values.length, length);
        return values;
    }

    List<String> texts(String name) {
        return byName.get(name) instanceof Attribute.Texts texts ? texts.values() : List.of();
    }

    String text(String name, String fallback) {
        return byName.get(name) instanceof Attribute.Text text ? text.value() : fallback;
    }

    /** Returns the number of targets, which a model may leave to the highest that it names. */
    int targets(long[] named) {
        long count = integer("n_targets", 0);
        if (count == 0) {
            for (long target : named) {
                count = Math.max(count, target + 1);
            }
        }
        if (count < 1 || count > Integer.MAX_VALUE) {
            throw new InvalidInputException("there cannot be " + count + " targets");
        }
        return (int) count;
    }

    /** Returns an element of a list, which must be less than the bound and not negative. */
    static int index(String name, long value, int bound) {
        if (value < 0 || value >= bound) {
            throw new InvalidInputException(
                    "attribute '" + name + "' holds " + value + ", and only 0 to " + (bound - 1) + " exist");
        }
        return (int) value;
    }

    static void requireLength(String name, int length, int wanted) {
        if (length != wanted) {
            throw new InvalidInputException("attribute '" + name + "' has " + length + " values, and needs " + wanted);
        }
    }

    private NdArray tensor(String name) {
        if (byName.get(name) instanceof Attribute.Tensor tensor) {
            return tensor.weight().value();
        }
        throw new InvalidInputException("attribute '" + name + "' has the wrong type");
    }
}
