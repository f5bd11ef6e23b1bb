package dev.weft.cli.internal.table;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.csv.Row;
import dev.weft.internal.io.csv.TableFormat;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the command line says about the table to score. What is null was not stated.
 *
 * @param columns the columns for the inputs that none is named after
 * @param kept the columns to carry through
 */
public record TableRequest(
        Path file,
        TableFormat format,
        @Nullable Charset encoding,
        List<String> columns,
        @Nullable List<String> kept) {
    Charset charset() {
        return encoding == null ? StandardCharsets.UTF_8 : encoding;
    }

    /** Returns a cell as it is written. Its bytes must have been valid, since a lost accent would be another category. */
    String text(Row row, int column) {
        String text = row.untrimmed(column);
        if (encoding == null && text.indexOf('\ufffd') >= 0) {
            throw new InvalidInputException(row.locate(column) + " is not valid UTF-8. Save the table as CSV UTF-8, or"
                    + " name its encoding, as in --encoding windows-1252. --encoding utf-8 takes it as it is.");
        }
        return text;
    }
}
