package dev.weft.onnx.internal.read;

import dev.weft.onnx.internal.model.Attribute;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects the list in one attribute. A forest's lists have millions of elements, so none gets an object of its own. */
final class AttributeValues {
    /** As many as a forest has kinds of node. */
    private static final int SHARED_TEXTS = 8;

    private long[] integers = {};
    private float[] floats = {};
    private int integerCount;
    private int floatCount;

    private final List<String> texts = new ArrayList<>();
    private final byte[][] sharedBytes = new byte[SHARED_TEXTS][];
    private final String[] sharedTexts = new String[SHARED_TEXTS];
    private int sharedCount;

    void addInteger(long value) {
        if (integerCount == integers.length) {
            integers = Arrays.copyOf(integers, grown(integerCount));
        }
        integers[integerCount++] = value;
    }

    void addFloat(long bits) {
        if (floatCount == floats.length) {
            floats = Arrays.copyOf(floats, grown(floatCount));
        }
        floats[floatCount++] = Float.intBitsToFloat((int) bits);
    }

    /** Reads a text, and those that follow it in the same field. */
    void readTexts(Wire wire) throws IOException {
        do {
            texts.add(text(wire));
        } while (wire.repeats());
    }

    private String text(Wire wire) throws IOException {
        int length = wire.textLength();
        for (int i = 0; i < sharedCount; i++) {
            if (sharedBytes[i].length == length && wire.skipIfNext(sharedBytes[i])) {
                return sharedTexts[i];
            }
        }
        byte[] bytes = wire.bytes(length);
        String text = new String(bytes, StandardCharsets.UTF_8);
        if (sharedCount < SHARED_TEXTS) {
            sharedBytes[sharedCount] = bytes;
            sharedTexts[sharedCount++] = text;
        }
        return text;
    }

    /** A writer may leave out a zero or an empty value, so that only the declared type tells what is meant. */
    Attribute toAttribute(long declaredType) {
        if (integerCount > 0) {
            return new Attribute.Integers(Arrays.copyOf(integers, integerCount));
        }
        if (floatCount > 0) {
            return new Attribute.Floats(Arrays.copyOf(floats, floatCount));
        }
        if (!texts.isEmpty()) {
            return new Attribute.Texts(texts);
        }
        return switch ((int) declaredType) {
            case 1 -> new Attribute.Floats(new float[1]);
            case 2 -> new Attribute.Integers(new long[1]);
            case 3 -> new Attribute.Text("");
            case 6 -> new Attribute.Floats(floats);
            case 7 -> new Attribute.Integers(integers);
            case 8 -> new Attribute.Texts(texts);
            default -> new Attribute.Other();
        };
    }

    /** A file of 2 GB holds fewer values than an array can. */
    private static int grown(int count) {
        return (int) Math.min(Integer.MAX_VALUE - 8, 2L * count + 4);
    }
}
