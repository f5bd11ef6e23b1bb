package dev.weft.cpu.internal.compile;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads the lengths of methods from a class file, as chapter 4 of the JVM specification lays it out. */
final class MethodSizes {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;

    /** The bytes that follow each tag of the constant pool, other than text. */
    private static final int[] ENTRY_LENGTHS = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final ByteBuffer file;
    private int codeAttribute = -1;
    private int longest;

    private MethodSizes(byte[] classFile) {
        this.file = ByteBuffer.wrap(classFile);
    }

    /** Returns the bytes of code in the longest method. */
    static int longest(byte[] classFile) {
        MethodSizes reader = new MethodSizes(classFile);
        reader.skip(8);
        reader.readConstantPool();
        reader.skip(6);
        reader.skip(2 * reader.file.getChar());
        reader.readMembers();
        reader.readMembers();
        return reader.longest;
    }

    private void readConstantPool() {
        int count = file.getChar();
        int entry = 1;
        while (entry < count) {
            int tag = file.get();
            int length = tag == UTF8 ? file.getChar() : ENTRY_LENGTHS[tag];
            if (tag == UTF8 && file.slice(file.position(), length).equals(StandardCharsets.UTF_8.encode("Code"))) {
                codeAttribute = entry;
            }
            skip(length);
            entry += tag == LONG || tag == DOUBLE ? 2 : 1;
        }
    }

    private void readMembers() {
        for (int members = file.getChar(); members > 0; members--) {
            skip(6);
            for (int attributes = file.getChar(); attributes > 0; attributes--) {
                boolean code = file.getChar() == codeAttribute;
                int length = file.getInt();
                longest = code ? Math.max(longest, file.getInt(file.position() + 4)) : longest;
                skip(length);
            }
        }
    }

    private void skip(int bytes) {
        file.position(file.position() + bytes);
    }
}
