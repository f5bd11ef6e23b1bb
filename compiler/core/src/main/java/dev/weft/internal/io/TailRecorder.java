package dev.weft.internal.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Passes a zip through and keeps its last bytes, where the archive counts its entries. It leaves the stream open. */
final class TailRecorder extends InputStream {
    private static final int END_SIGNATURE = 0x06054b50;
    private static final int END_BYTES = 22;
    private static final int ENTRY_COUNT_OFFSET = 10;

    /** The end record and the longest comment. */
    private static final int KEPT_BYTES = END_BYTES + 0xffff;

    private final InputStream in;
    private final byte[] tail = new byte[4 * KEPT_BYTES];
    private int filled;

    TailRecorder(InputStream in) {
        this.in = in;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, Math.min(length, KEPT_BYTES));
        if (count > 0) {
            if (filled + count > tail.length) {
                System.arraycopy(tail, filled - KEPT_BYTES, tail, 0, KEPT_BYTES);
                filled = KEPT_BYTES;
            }
            System.arraycopy(buffer, offset, tail, filled, count);
            filled += count;
        }
        return count;
    }

    /** Reads to the end, and tells whether a directory of this many entries closes the archive. */
    boolean endsWithDirectoryOf(int entries) throws IOException {
        transferTo(OutputStream.nullOutputStream());
        ByteBuffer bytes = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = filled - END_BYTES; at >= 0; at--) {
            if (bytes.getInt(at) == END_SIGNATURE) {
                // Zip64 may put all ones here and the count elsewhere.
                int listed = Short.toUnsignedInt(bytes.getShort(at + ENTRY_COUNT_OFFSET));
                return listed == entries || listed == 0xffff;
            }
        }
        return false;
    }
}
