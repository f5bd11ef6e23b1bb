package dev.weft.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.io.ArrayFormat;
import dev.weft.internal.io.AtomicFile;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.csv.ParsedTable;
import dev.weft.internal.io.csv.TableFormat;
import dev.weft.internal.io.csv.TableReader;
import dev.weft.internal.io.csv.TableWriter;
import dev.weft.internal.io.csv.TextColumns;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tables of numbers in CSV and TSV files, as spreadsheets save them.
 *
 * <p>The separator, the decimal mark and the header are found from the contents, unless {@link Options} give them.
 * Whatever is ambiguous, missing or not a number throws {@link dev.weft.error.InvalidInputException} with its line.
 * Streams stay open.
 *
 * <pre>{@code
 * Csv.Table table = Csv.read(path, DType.F32, Csv.Options.DEFAULT.withHeader(true).withSeparator(';'));
 * table.notices().forEach(System.err::println);
 * }</pre>
 */
public final class Csv {
    private Csv() {}

    /** What is known about a table, so that it need not be found from the contents. Immutable. */
    public static final class Options {
        /** Leaves everything to the contents. */
        public static final Options DEFAULT = new Options(TableFormat.DETECTED);

        private final TableFormat format;

        private Options(TableFormat format) {
            this.format = format;
        }

        /** Says whether the first row below any title names the columns, whatever it looks like. */
        public Options withHeader(boolean present) {
            return new Options(new TableFormat(present, format.separator()));
        }

        /** Names the character between values. A space stands for any run of spaces. */
        public Options withSeparator(char separator) {
            return new Options(new TableFormat(format.header(), separator));
        }
    }

    /**
     * What a file holds.
     *
     * @param values the numbers as [rows, columns]
     * @param header a name for each of those columns, or an empty list if there is no header
     * @param notices a sentence for each row or column that was skipped or is in doubt
     */
    public record Table(NdArray values, List<String> header, List<String> notices) {}

    /** Reads a file as a matrix of [rows, columns]. Floats are rounded; a value that does not fit is refused. */
    public static NdArray read(Path path, DType dtype) throws IOException {
        return read(path, dtype, Options.DEFAULT).values();
    }

    /**
     * Reads a table of text whose first row names its columns, and returns each column's cells, trimmed. It is UTF-8, or
     * UTF-16 with a byte order mark, and has commas, semicolons, tabs or bars. Empty rows and unnamed columns are left out.
     */
    public static Map<String, List<String>> readTexts(Path path) throws IOException {
        return ByteSource.read(path, source -> TextColumns.read(source.stream().readAllBytes()));
    }

    /** Reads what {@link #read(Path, DType)} does from a stream. */
    public static NdArray read(InputStream in, DType dtype) throws IOException {
        return read(in, dtype, Options.DEFAULT).values();
    }

    /** Reads a file's numbers, with its header and an account of what was skipped. */
    public static Table read(Path path, DType dtype, Options options) throws IOException {
        return ByteSource.read(path, source -> read(source, dtype, options));
    }

    /** Reads what {@link #read(Path, DType, Options)} does from a stream. */
    public static Table read(InputStream in, DType dtype, Options options) throws IOException {
        return ByteSource.read(in, source -> read(source, dtype, options));
    }

    private static Table read(ByteSource source, DType dtype, Options options) throws IOException {
        ParsedTable table = TableReader.read(source, dtype, options.format);
        return new Table(table.values(), table.header(), table.notices());
    }

    /**
     * Replaces a file atomically, with one row for each position along the first axis and no header. Tabs separate
     * the values if the name ends in {@code .tsv}, and commas otherwise.
     */
    public static void write(Path path, NdArray array) throws IOException {
        char separator = ArrayFormat.find(path).equals(Optional.of(ArrayFormat.TSV)) ? '\t' : ',';
        AtomicFile.write(path, out -> TableWriter.write(out, array, separator));
    }

    /** Writes what {@link #write(Path, NdArray)} does to a stream, with commas. */
    public static void write(OutputStream out, NdArray array) throws IOException {
        TableWriter.write(out, array, ',');
    }
}
