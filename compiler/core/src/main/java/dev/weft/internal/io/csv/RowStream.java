package dev.weft.internal.io.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows, the empty ones too, one at a time. A byte order mark overrides the encoding, and bytes that are not
 * valid become replacement characters. The stream stays the caller's to close.
 */
public final class RowStream {
    /** Excel's way of naming the separator, on a line of its own. */
    private static final Pattern SEPARATOR_LINE = Pattern.compile("\"?sep=([^\"])\"?");

    private static final int OPENING_BYTES = 64;

    /** Unicode sets this value aside, so no text holds it. */
    private static final char NO_QUOTE = '\uffff';

    private final RowBuilder builder;
    private final Iterator<Row> rows;

    public RowStream(InputStream in, Charset encoding, char separator) {
        builder = new RowBuilder(separator);
        rows = reader().fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(separator != ' ' && separator != '\t')
                .allowUnclosedQuote(false)
                .build(builder, in, encoding)
                .iterator();
    }

    /** Returns the separator that a table's first line declares, if it does. It refuses what is not text. */
    static Optional<Character> declaredSeparator(byte[] start, Charset encoding) throws IOException {
        String opening;
        try (CsvReader<CsvRecord> records = reader().quoteCharacter(NO_QUOTE)
                .ofCsvRecord(new ByteArrayInputStream(start, 0, OPENING_BYTES), encoding)) {
            opening = records.stream()
                    .findFirst()
                    .map(first -> String.join(",", first.getFields()))
                    .orElse("");
        }
        if (opening.startsWith("PK\3\4") || opening.indexOf(0) >= 0) {
            throw new InvalidInputException(
                    "holds binary data, or UTF-16 with no byte order mark. In a spreadsheet, choose Save As and CSV.");
        }
        Matcher declared = SEPARATOR_LINE.matcher(opening);
        return declared.matches() ? Optional.of(declared.group(1).charAt(0)) : Optional.empty();
    }

    private static CsvReader.CsvReaderBuilder reader() {
        return CsvReader.builder()
                .detectBomHeader(true)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    }

    /** Returns the next row, or null after the last. */
    public @Nullable Row next() {
        try {
            return rows.hasNext() ? rows.next() : null;
        } catch (CsvParseException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof OutOfMemoryError shortage) {
                throw shortage;
            }
            throw new InvalidInputException(
                    "the row on line " + builder.line() + " is malformed. Check its quotes: "
                            + Text.quote(String.valueOf(cause.getMessage())),
                    e);
        }
    }
}
