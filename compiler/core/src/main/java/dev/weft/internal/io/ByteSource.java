package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bytes that are read once, in order. Where their number is known, a claim to more is refused before it is served. */
public final class ByteSource {
    static final long UNKNOWN_LENGTH = -1;

    private final InputStream in;
    private final long length;
    private final @Nullable Path file;
    private long position;

    /** Makes a value from bytes. */
    @FunctionalInterface
    public interface Decoder<T> {
        T decode(ByteSource source) throws IOException;
    }

    ByteSource(InputStream in, long length) {
        this(in, length, null);
    }

    private ByteSource(InputStream in, long length, @Nullable Path file) {
        this.in = in;
        this.length = length;
        this.file = file;
    }

    /** Decodes a stream, which stays open. */
    public static <T> T read(InputStream in, Decoder<T> decoder) throws IOException {
        return new ByteSource(in, UNKNOWN_LENGTH).decode(decoder);
    }

    /** Decodes a file. Each refusal starts with the file's name. */
    public static <T> T read(Path path, Decoder<T> decoder) throws IOException {
        if (Files.isDirectory(path)) {
            throw new InvalidInputException(path + ": is a folder, not a file");
        }
        try (InputStream in = Files.newInputStream(path)) {
            return Files.isRegularFile(path)
                    ? new ByteSource(in, Files.size(path), path).decode(decoder)
                    : read(in, decoder);
        } catch (NoSuchFileException e) {
            throw new InvalidInputException(path + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new InvalidInputException(path + ": no permission to read it", e);
        } catch (InvalidInputException e) {
            throw Refusals.locate(path.toString(), e);
        }
    }

    private <T> T decode(Decoder<T> decoder) throws IOException {
        return HeapBudget.spend("reading it", () -> decoder.decode(this));
    }

    /** Returns the regular file that holds these bytes and no others, if there is one. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    public InputStream stream() {
        return in;
    }

    /** Returns the stream to a caller that will read exactly so many bytes from it. */
    public InputStream take(long count, String what) {
        expect(count, what);
        position += count;
        return in;
    }

    /** Throws if it is known that fewer bytes remain. */
    void expect(long count, String what) {
        if (length != UNKNOWN_LENGTH && count > length - position) {
            throw new InvalidInputException("truncated or damaged: " + what + " needs " + HeapBudget.describe(count)
                    + ", but the file holds only " + HeapBudget.describe(length - position) + " more");
        }
    }

    void skip(long count, String what) throws IOException {
        expect(count, what);
        in.skipNBytes(count);
        position += count;
    }

    /** Fills the start of the buffer. */
    void readFully(byte[] buffer, int count, String what) throws IOException {
        if (in.readNBytes(buffer, 0, count) < count) {
            throw new InvalidInputException("truncated: the file ends inside " + what);
        }
        position += count;
    }

    byte[] readBytes(long count, String what) throws IOException {
        expect(count, what);
        byte[] bytes = allocate(count, what);
        readFully(bytes, bytes.length, what);
        return bytes;
    }

    /** Reads an unsigned little-endian number of up to eight bytes. */
    long readLittleEndian(int bytes, String what) throws IOException {
        byte[] buffer = new byte[Long.BYTES];
        readFully(buffer, bytes, what);
        return ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    /** Reads all that remains. */
    public byte[] readRest(String what) throws IOException {
        if (length != UNKNOWN_LENGTH) {
            return readBytes(length - position, what);
        }
        return in.readAllBytes();
    }

    private static byte[] allocate(long count, String what) {
        return (byte[]) HeapBudget.allocate(DType.U8, new long[] {count}, what).data();
    }
}
