package dev.weft.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Feeds each reader seeded mutations of good files, and files that are too large. Any surprise ends the process. */
final class Mutator {
    private static final Pattern TOKEN = Pattern.compile("-?\\d+|\"[a-z_0-9]+\"");
    private static final List<String> EXTREMES = List.of(
            "0",
            "1",
            "2",
            "-1",
            "65536",
            "60000000",
            "2147483647",
            "4294967296",
            "9223372036854775807",
            "-9223372036854775808",
            "99999999999999999999",
            "1e999",
            "null",
            "[]",
            "{}",
            "\"n\"",
            "\"");

    private final Random random = new Random(20_260_101);
    private final Path folder;

    private interface Read<T> {
        Object from(T source) throws IOException;
    }

    private record Format(String name, Read<Path> file, Read<InputStream> stream, boolean zipped) {}

    private static final Format NPY = new Format("npy", Npy::read, Npy::read, false);
    private static final Format NPZ = new Format("npz", Npz::read, Npz::read, true);
    private static final Format SAFETENSORS = new Format("safetensors", Safetensors::read, Safetensors::read, false);
    private static final Format CSV =
            new Format("csv", path -> Csv.read(path, DType.F32), in -> Csv.read(in, DType.I64), false);
    private static final Format WEFT = new Format("weft", WeftFile::read, WeftFile::read, true);

    private Mutator(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws IOException {
        Mutator mutator = new Mutator(Path.of(args[0]));
        int count = Integer.parseInt(args[1]);
        mutator.mutate(NPY, Fixtures.bytes("version2.npy"), count);
        mutator.mutate(NPZ, Fixtures.bytes("compressed-big-endian-fortran.npz"), count / 2);
        mutator.mutate(NPZ, Fixtures.bytes("zip64.npz"), count / 2);
        mutator.mutate(SAFETENSORS, Fixtures.bytes("types.safetensors"), count);
        mutator.mutate(
                CSV,
                "\ufeffTitle\r\n\"a\";b\r\n1,0;2.000\r\n\r\n\"3\";4e2\r\n".getBytes(StandardCharsets.UTF_8),
                count);
        mutator.mutate(WEFT, Fixtures.bytes("version1.weft"), 2 * count);
        mutator.mutate(WEFT, Fixtures.bytes("version2.weft"), count);
        mutator.mutate(WEFT, Fixtures.bytes("control.weft"), 2 * count);
        mutator.overwhelm();
    }

    private void mutate(Format format, byte[] good, int count) throws IOException {
        int accepted = 0;
        for (int i = 0; i < count; i++) {
            // A checksum would stop most mutations before they reach the parser, so most are made inside the zip.
            byte[] bytes = format.zipped() && random.nextInt(3) > 0 ? mutateEntry(good) : mutate(good);
            accepted += Collections.frequency(outcomes(format, bytes), "");
        }
        assertThat(accepted).as("readable mutations of %s", format.name()).isStrictlyBetween(0, 2 * count);
    }

    private void overwhelm() throws IOException {
        assertRefused(NPY, Fixtures.npyHeader("<f4", "500000000,"), "1908 MB");
        assertRefused(NPY, Fixtures.npyHeader("<f8", "4000000000, 4000000000"), "more than 8 EB");
        assertRefused(NPY, Fixtures.npyHeader("<f4", "1,".repeat(65)), "the limit is 64");
        assertRefused(
                SAFETENSORS,
                Fixtures.safetensors(
                        "{'a': {'dtype': 'U8', 'shape': [1000000000], 'data_offsets': [0, 1000000000]}}", 0),
                "954 MB");
        assertRefused(NPZ, bomb("a.npy", Fixtures.npyHeader("|u1", (260 << 20) + ","), 260), "needs 260 MB of memory");

        assertRefused(CSV, "1,".repeat(2_000_000).getBytes(StandardCharsets.US_ASCII), "malformed");
        assertThat(outcomes(NPZ, withEntryCount(Fixtures.bytes("zip64.npz"), 200_000_000))
                        .get(0))
                .contains("damaged");
        String sums = IntStream.range(0, 40)
                .mapToObj(i -> "{\"sum\": [\"d" + i + "\", 1]}")
                .collect(Collectors.joining(","));
        Map<String, byte[]> entries = Fixtures.unzip(Fixtures.bytes("version1.weft"));
        entries.compute(
                "graph.json",
                (name, json) -> new String(json, StandardCharsets.UTF_8)
                        .replace("[\"n\", 4]", "[" + sums + "]")
                        .getBytes(StandardCharsets.UTF_8));
        assertRefused(WEFT, Fixtures.zip(entries), "more than 256 terms");
    }

    private void assertRefused(Format format, byte[] bytes, String cause) throws IOException {
        assertThat(outcomes(format, bytes))
                .allSatisfy(message -> assertThat(message).contains(cause));
    }

    /** Reads the bytes as a file and as a stream. Each outcome is a refusal's message, or empty for a result. */
    private List<String> outcomes(Format format, byte[] bytes) throws IOException {
        Path path = Files.write(folder.resolve("mutant." + format.name()), bytes);
        return List.of(outcome(format.file(), path), outcome(format.stream(), new ByteArrayInputStream(bytes)));
    }

    private static <T> String outcome(Read<T> reader, T source) throws IOException {
        try {
            assertThat(reader.from(source)).isNotNull();
            return "";
        } catch (InvalidInputException e) {
            return Objects.requireNonNull(e.getMessage());
        }
    }

    private byte[] mutateEntry(byte[] archive) throws IOException {
        Map<String, byte[]> entries = Fixtures.unzip(archive);
        List<String> names = List.copyOf(entries.keySet());
        entries.compute(
                names.get(random.nextBoolean() ? 0 : random.nextInt(names.size())), (name, bytes) -> mutate(bytes));
        return Fixtures.zip(entries);
    }

    private byte[] mutate(byte[] good) {
        StringBuilder bytes = new StringBuilder(new String(good, StandardCharsets.ISO_8859_1));
        for (int edits = 1 + random.nextInt(2); edits > 0 && !bytes.isEmpty(); edits--) {
            int at = random.nextInt(bytes.length());
            int end = Math.min(bytes.length(), at + 1 + random.nextInt(8));
            switch (random.nextInt(12)) {
                case 0 -> bytes.setLength(at);
                case 1 -> bytes.delete(at, end);
                case 2 -> bytes.insert(at, bytes.substring(at, end).repeat(1 + random.nextInt(500)));
                case 3 -> bytes.replace(at, end, (random.nextBoolean() ? "\u00ff" : "\0").repeat(end - at));
                case 4, 5 -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ (1 << random.nextInt(8))));
                default -> replaceToken(bytes, at);
            }
        }
        return bytes.toString().getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Puts an extreme value, or another word of the same file, in place of a number or a word. */
    private void replaceToken(StringBuilder bytes, int from) {
        Matcher token = TOKEN.matcher(bytes.toString());
        boolean borrow = random.nextBoolean() && token.find(random.nextInt(bytes.length()));
        String replacement = borrow ? token.group() : EXTREMES.get(random.nextInt(EXTREMES.size()));
        if (token.find(from)) {
            bytes.replace(token.start(), token.end(), replacement);
        }
    }

    /** Overwrites the counts in the zip64 end record, and those in the plain one that would contradict them. */
    private static byte[] withEntryCount(byte[] zip64, long count) {
        ByteBuffer bytes = ByteBuffer.wrap(zip64).order(ByteOrder.LITTLE_ENDIAN);
        int end = zip64.length - 22;
        int end64 = end - 20 - 56;
        return bytes.putLong(end64 + 24, count)
                .putLong(end64 + 32, count)
                .putInt(end + 8, -1)
                .array();
    }

    /** Returns a small zip whose one entry is a header and then many megabytes of zeros. */
    private static byte[] bomb(String name, byte[] header, int megabytes) throws IOException {
        return Fixtures.written(out -> {
            try (ZipOutputStream zip = new ZipOutputStream(out)) {
                zip.setLevel(1);
                zip.putNextEntry(new ZipEntry(name));
                zip.write(header);
                byte[] zeros = new byte[1 << 20];
                for (int i = 0; i < megabytes; i++) {
                    zip.write(zeros);
                }
            }
        });
    }
}
