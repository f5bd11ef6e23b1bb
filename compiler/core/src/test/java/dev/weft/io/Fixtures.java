package dev.weft.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.io.AtomicFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The files that {@code tests/fixtures/array_files.py} writes, and the means to make damaged ones. */
final class Fixtures {
    /** Names that would do harm if anything took them for a path, markup, source code or a formula. */
    static final List<String> HOSTILE_NAMES = List.of(
            "a\"b'c",
            "../../up/and\\out",
            "/* */",
            "</script>",
            "=SUM(A1)",
            "line\nbreak",
            "\u540d\ud83d\ude00",
            "x.npy",
            "");

    private Fixtures() {}

    static byte[] bytes(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Fixtures.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        }
    }

    static InputStream stream(String name) throws IOException {
        return new ByteArrayInputStream(bytes(name));
    }

    static Path copy(String name, Path folder) throws IOException {
        return Files.write(folder.resolve(name), bytes(name));
    }

    /** Returns 0 to 23 as [2, 3, 4]. A complex number k has the imaginary part -1 - k. */
    static NdArray counting(DType dtype) {
        NdArray array = NdArray.zeros(dtype, 2, 3, 4);
        for (int k = 0; k < array.size(); k++) {
            long[] parts = dtype.isComplex() ? new long[] {k, -1 - k} : new long[] {k};
            for (int part = 0; part < parts.length; part++) {
                Object value = NdArray.scalar(dtype.realType(), parts[part]).data();
                System.arraycopy(value, 0, array.data(), k * parts.length + part, 1);
            }
        }
        return array;
    }

    static Map<String, NdArray> everyTypeBut(DType absent) {
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        EnumSet.complementOf(EnumSet.of(absent)).forEach(dtype -> arrays.put(dtype.toString(), counting(dtype)));
        return arrays;
    }

    static byte[] written(AtomicFile.Contents contents) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        contents.writeTo(out);
        return out.toByteArray();
    }

    /** Returns a {@code .npy} file with a header and no data. */
    static byte[] npyHeader(String descr, String shape) {
        String header = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + shape + "), }\n";
        return ("\u0093NUMPY\1\0" + (char) (header.length() % 256) + (char) (header.length() / 256) + header)
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] safetensors(String header, int dataBytes) {
        byte[] json = header.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(Long.BYTES + json.length + dataBytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(json.length)
                .put(json)
                .array();
    }

    static Map<String, byte[]> unzip(byte[] archive) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                entries.put(entry.getName(), zip.readAllBytes());
            }
        }
        return entries;
    }

    static byte[] zip(Map<String, byte[]> entries) throws IOException {
        return written(out -> {
            try (ZipOutputStream zip = new ZipOutputStream(out)) {
                for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                    zip.putNextEntry(new ZipEntry(entry.getKey()));
                    zip.write(entry.getValue());
                }
            }
        });
    }
}
