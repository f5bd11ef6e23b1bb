package dev.weft.internal.io;

import dev.weft.error.InvalidInputException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Random;

/** Writes a file so that a reader, or a crash, finds either all of the old contents or all of the new. */
public final class AtomicFile {
    private AtomicFile() {}

    /** Writes bytes to a stream that it does not close. */
    @FunctionalInterface
    public interface Contents {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Throws unless a file could be put at this path. */
    public static void checkTarget(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(path)) {
            throw new InvalidInputException(path + ": is a folder, not a file");
        }
        if (!Files.isDirectory(folder)) {
            throw new InvalidInputException(path + ": the folder " + folder + " does not exist");
        }
    }

    /** Writes to a temporary file beside the target, and renames that. A symbolic link to a file stays a link. */
    public static void write(Path path, Contents contents) throws IOException {
        checkTarget(path);
        try {
            if (!Files.exists(path)) {
                replace(path, contents);
            } else if (Files.isRegularFile(path)) {
                replace(path.toRealPath(), contents);
            } else {
                // Renaming over a pipe or a device would destroy it.
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
                    contents.writeTo(out);
                }
            }
        } catch (AccessDeniedException e) {
            throw new InvalidInputException(path + ": no permission to write it", e);
        }
    }

    private static void replace(Path target, Contents contents) throws IOException {
        // Files.createTempFile would leave the result readable by its owner alone.
        Path temporary = target.resolveSibling(".weft-" + Long.toHexString(new Random().nextLong()) + ".tmp");
        FileChannel channel = FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try {
            try (channel) {
                inheritPermissions(target, temporary);
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
                contents.writeTo(out);
                out.flush();
                // Otherwise a power cut could keep the rename and lose the bytes.
                channel.force(true);
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private static void inheritPermissions(Path target, Path temporary) throws IOException {
        if (Files.exists(target)
                && Files.getFileStore(target).supportsFileAttributeView(PosixFileAttributeView.class)) {
            Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(target));
        }
    }
}
