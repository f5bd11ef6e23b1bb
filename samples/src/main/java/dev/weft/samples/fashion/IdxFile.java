package dev.weft.samples.fashion;

import static dev.weft.array.DType.U8;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Reads the IDX format of the MNIST data sets: unsigned bytes after a big-endian header, gzipped or not. */
final class IdxFile {
    private static final int UNSIGNED_BYTES = 0x0800;
    private static final int GZIP_FIRST_BYTE = 0x1f;
    private static final long MOST_ELEMENTS = 1 << 30;

    private IdxFile() {}

    /** Reads the file of this name in the folder, or else the one with ".gz" added. */
    static NdArray read(Path folder, String name, int rank) throws IOException {
        Path file = Stream.of(name, name + ".gz")
                .map(folder::resolve)
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> new InvalidInputException(folder + " has no " + name + " or " + name + ".gz. Install"
                        + " Debian's dataset-fashion-mnist, or name a folder of the four IDX files with --data."));
        try (InputStream stored = new BufferedInputStream(Files.newInputStream(file));
                DataInputStream in = new DataInputStream(unzipped(stored))) {
            return parse(in, file, rank);
        } catch (EOFException | ZipException e) {
            throw new InvalidInputException(file + " is cut short or damaged. Fetch it again.", e);
        }
    }

    private static InputStream unzipped(InputStream in) throws IOException {
        in.mark(1);
        boolean zipped = in.read() == GZIP_FIRST_BYTE;
        in.reset();
        return zipped ? new GZIPInputStream(in, 1 << 16) : in;
    }

    private static NdArray parse(DataInputStream in, Path file, int rank) throws IOException {
        if (in.readInt() != UNSIGNED_BYTES + rank) {
            throw new InvalidInputException(file + " is not an IDX file of bytes with " + rank + " axes");
        }
        long[] shape = new long[rank];
        long count = 1;
        for (int axis = 0; axis < rank; axis++) {
            shape[axis] = Integer.toUnsignedLong(in.readInt());
            count *= shape[axis];
            if (count > MOST_ELEMENTS) {
                throw new InvalidInputException(file + " claims more than 1 GiB of data");
            }
        }
        // This grows as bytes arrive, so a false header allocates nothing.
        byte[] data = in.readNBytes((int) count);
        if (data.length < count) {
            throw new EOFException();
        }
        // Reading on to the end is also what makes gzip verify its checksum.
        if (in.read() >= 0) {
            throw new InvalidInputException(file + " is longer than its header says");
        }
        return NdArray.of(U8, data, shape);
    }
}
