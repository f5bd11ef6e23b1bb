package dev.weft.internal.io.csv;

import com.fasterxml.jackson.core.io.NumberOutput;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Writes an array as rows of numbers. There is no header, so no name can reach a spreadsheet as a formula. */
public final class TableWriter {
    private TableWriter() {}

    /** Writes one row for each position along the first axis. */
    public static void write(OutputStream out, NdArray array, char separator) throws IOException {
        if (array.dtype().isComplex()) {
            throw new InvalidInputException("a table cannot hold complex numbers. Use .npy.");
        }
        long columns = array.rank() == 0 || array.size() == 0 ? 1 : array.size() / array.dim(0);
        try {
            CsvWriter writer = CsvWriter.builder()
                    .fieldSeparator(separator)
                    .lineDelimiter(LineDelimiter.LF)
                    .build(out);
            for (long start = 0; start < array.size(); start += columns) {
                CsvWriter.CsvWriterRecord row = writer.writeRecord();
                for (long position = start; position < start + columns; position++) {
                    row.writeField(format(array, position));
                }
                row.endRecord();
            }
            writer.flush();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Returns a real element in the fewest digits that read back as the same value, on every JDK alike. */
    public static String format(NdArray array, long position) {
        if (!array.dtype().isFloat()) {
            long value = array.getLong(position);
            return array.dtype() == DType.U64 ? Long.toUnsignedString(value) : Long.toString(value);
        }
        double value = array.getDouble(position);
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        return array.dtype() == DType.F64
                ? NumberOutput.toString(value, true)
                : NumberOutput.toString((float) value, true);
    }
}
