package dev.weft.onnx.internal.write;

import dev.weft.internal.io.AtomicFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message, whose length is known before the weights in it are fetched. */
final class ProtoMessage {
    private static final int VARINT = 0;
    private static final int DELIMITED = 2;
    private static final int FIXED_32 = 5;

    /** Everything before {@link #tail}. */
    private final List<AtomicFile.Contents> parts = new ArrayList<>();

    private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
    private long partsLength;

    ProtoMessage integer(int field, long value) {
        tag(field, VARINT);
        varint(value);
        return this;
    }

    ProtoMessage real(int field, float value) {
        tag(field, FIXED_32);
        for (int shift = 0; shift < Float.SIZE; shift += Byte.SIZE) {
            tail.write(Float.floatToRawIntBits(value) >>> shift);
        }
        return this;
    }

    ProtoMessage text(int field, String value) {
        return bytes(field, value.getBytes(StandardCharsets.UTF_8));
    }

    ProtoMessage message(int field, ProtoMessage inner) {
        return inner.parts.isEmpty()
                ? bytes(field, inner.tail.toByteArray())
                : deferred(field, inner.length(), inner::writeTo);
    }

    /** Adds a field of so many bytes, which are asked for only as the message is written. */
    ProtoMessage deferred(int field, long length, AtomicFile.Contents contents) {
        tag(field, DELIMITED);
        varint(length);
        byte[] head = tail.toByteArray();
        tail.reset();
        parts.add(out -> out.write(head));
        parts.add(contents);
        partsLength += head.length + length;
        return this;
    }

    long length() {
        return partsLength + tail.size();
    }

    void writeTo(OutputStream out) throws IOException {
        for (AtomicFile.Contents part : parts) {
            part.writeTo(out);
        }
        tail.writeTo(out);
    }

    private ProtoMessage bytes(int field, byte[] value) {
        tag(field, DELIMITED);
        varint(value.length);
        tail.writeBytes(value);
        return this;
    }

    private void tag(int field, int wireType) {
        varint((long) field << 3 | wireType);
    }

    private void varint(long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            tail.write((int) rest | 0x80);
        }
        tail.write((int) rest);
    }
}
