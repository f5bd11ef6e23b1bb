package dev.weft.onnx;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes a protobuf message field by field. */
final class Proto {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    private interface Field {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    Proto integer(int field, long value) {
        return write(out -> out.writeInt64(field, value));
    }

    Proto real(int field, float value) {
        return write(out -> out.writeFloat(field, value));
    }

    Proto text(int field, String value) {
        return write(out -> out.writeString(field, value));
    }

    Proto bytes(int field, byte[] value) {
        return write(out -> out.writeByteArray(field, value));
    }

    Proto message(int field, Proto value) {
        return bytes(field, value.toBytes());
    }

    /** Starts a field of the given length and leaves its contents out. */
    Proto claim(int field, int length) {
        return write(out -> {
            out.writeTag(field, 2);
            out.writeUInt32NoTag(length);
        });
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }

    private Proto write(Field field) {
        try {
            CodedOutputStream out = CodedOutputStream.newInstance(bytes, 32);
            field.writeTo(out);
            out.flush();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
