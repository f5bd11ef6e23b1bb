package dev.weft.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.ZipException;

/** Checks what a zip64 archive claims about its directory, since {@link java.util.zip.ZipFile} allocates on trust. */
final class ZipDirectory {
    private static final int LOCATOR_SIGNATURE = 0x07064b50;
    private static final int LOCATOR_BYTES = 20;
    private static final int LOCATOR_TARGET_OFFSET = 8;

    private static final int END_SIGNATURE = 0x06064b50;
    private static final int END_BYTES = 56;
    private static final int END_ENTRY_COUNT_OFFSET = 32;

    /** The locator, the plain end record and the longest comment. */
    private static final int TAIL_BYTES = LOCATOR_BYTES + 22 + 0xffff;

    private static final int SMALLEST_ENTRY_BYTES = 46;

    private ZipDirectory() {}

    /** Throws if the file is too short for the entries that it counts, or the heap too small for their list. */
    static void check(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            long size = file.size();
            ByteBuffer tail = read(file, Math.max(0, size - TAIL_BYTES), TAIL_BYTES);
            for (int at = tail.limit() - LOCATOR_BYTES; at >= 0; at--) {
                long target = tail.getLong(at + LOCATOR_TARGET_OFFSET);
                if (tail.getInt(at) == LOCATOR_SIGNATURE && target >= 0 && target <= size - END_BYTES) {
                    checkEnd(read(file, target, END_BYTES), size);
                }
            }
        }
    }

    private static void checkEnd(ByteBuffer end, long fileBytes) throws ZipException {
        if (end.getInt(0) != END_SIGNATURE) {
            return;
        }
        long entries = end.getLong(END_ENTRY_COUNT_OFFSET);
        if (entries < 0 || entries > fileBytes / SMALLEST_ENTRY_BYTES) {
            throw new ZipException("it claims " + Long.toUnsignedString(entries) + " entries");
        }
        Memory.require(2 * entries * SMALLEST_ENTRY_BYTES, "the archive's list of entries");
    }

    private static ByteBuffer read(FileChannel file, long position, int count) throws IOException {
        byte[] bytes = Channels.newInputStream(file.position(position)).readNBytes(count);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
