package dev.weft.internal.io;

import dev.weft.error.InvalidInputException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes zips whose bytes depend on the entries alone: nothing is compressed, and every date is the same. */
public final class ZipWriter {
    private static final LocalDateTime DATE = LocalDateTime.of(1980, 2, 1, 0, 0);
    private static final int MAX_NAME_BYTES = 0xffff - 100;

    private ZipWriter() {}

    /** Writes the entries, each of which must give the same bytes twice. The stream stays open. */
    public static void write(OutputStream out, Map<String, AtomicFile.Contents> entries) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new Counter(out))) {
            for (Map.Entry<String, AtomicFile.Contents> entry : entries.entrySet()) {
                zip.putNextEntry(measure(entry.getKey(), entry.getValue()));
                entry.getValue().writeTo(zip);
                zip.closeEntry();
            }
        }
    }

    /** A stored entry's length and checksum precede it. A dry run finds them without holding a copy. */
    private static ZipEntry measure(String name, AtomicFile.Contents contents) throws IOException {
        if (name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES
                || !StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
            throw new InvalidInputException("a zip cannot hold the name " + Text.quote(name));
        }
        Counter counter = new Counter(OutputStream.nullOutputStream());
        CRC32 checksum = new CRC32();
        contents.writeTo(new CheckedOutputStream(counter, checksum));
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setTimeLocal(DATE);
        entry.setSize(counter.bytes);
        entry.setCrc(checksum.getValue());
        return entry;
    }

    /** Counts the bytes that pass, and only flushes when it is closed. */
    private static final class Counter extends FilterOutputStream {
        private long bytes;

        Counter(OutputStream out) {
            super(out);
        }

        @Override
        public void write(int value) throws IOException {
            out.write(value);
            bytes++;
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            out.write(buffer, offset, length);
            bytes += length;
        }

        @Override
        public void close() throws IOException {
            flush();
        }
    }
}
