package dev.weft.internal.io.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a table of text, whose first row names its columns. */
public final class TextColumns {
    private TextColumns() {}

    /** Returns each named column's cells, trimmed. Rows with no values are left out. */
    public static Map<String, List<String>> read(byte[] file) throws IOException {
        Optional<Character> declared = RowStream.declaredSeparator(file, UTF_8);
        requireUnicode(file);
        char separator = declared.orElseGet(() -> Stream.of(',', ';', '\t')
                .max(Comparator.comparingInt(candidate -> headerWidth(file, candidate)))
                .orElseThrow());
        RowStream stream = new RowStream(new ByteArrayInputStream(file), UTF_8, separator);
        List<Row> rows = new ArrayList<>();
        for (Row row = stream.next(); row != null; row = stream.next()) {
            if (!row.isEmpty() && !(declared.isPresent() && row.line() == 1)) {
                rows.add(row);
            }
        }
        if (rows.isEmpty()) {
            throw new InvalidInputException("the table is empty");
        }
        return columns(rows.get(0), rows.subList(1, rows.size()));
    }

    private static Map<String, List<String>> columns(Row header, List<Row> rows) {
        for (Row row : rows) {
            if (row.width() > header.width() || row.fields() < header.width()) {
                throw new InvalidInputException("line " + row.line() + " has " + row.fields()
                        + " cells, and the header on line " + header.line() + " has " + header.width()
                        + ". Put quotes around a text that holds the separator or a line break.");
            }
        }
        Map<String, List<String>> columns = new LinkedHashMap<>();
        for (int column = 0; column < header.width(); column++) {
            int place = column;
            List<String> cells = rows.stream().map(row -> row.cell(place)).toList();
            if (!header.cell(column).isEmpty() && columns.put(header.cell(column), cells) != null) {
                throw new InvalidInputException(header.locate(column) + " is the name of two columns");
            }
        }
        return columns;
    }

    /** A header that is malformed with one separator may be whole with another. */
    private static int headerWidth(byte[] file, char separator) {
        try {
            RowStream stream = new RowStream(new ByteArrayInputStream(file), UTF_8, separator);
            Row row = stream.next();
            while (row != null && row.isEmpty()) {
                row = stream.next();
            }
            return row == null ? 0 : row.fields();
        } catch (InvalidInputException e) {
            return 0;
        }
    }

    /** Text in an older encoding would lose its accents without a word. */
    private static void requireUnicode(byte[] file) {
        boolean marked16 = file.length > 1 && (file[0] & file[1] & 0xfe) == 0xfe;
        try {
            if (!marked16) {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(file));
            }
        } catch (CharacterCodingException e) {
            throw new InvalidInputException(
                    "the text is not UTF-8. In a spreadsheet, choose Save As and CSV UTF-8.", e);
        }
    }
}
