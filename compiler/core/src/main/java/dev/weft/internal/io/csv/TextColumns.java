package dev.weft.internal.io.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a table of text, whose first row names its columns. */
public final class TextColumns {
    private TextColumns() {}

    /** Returns each named column's cells, trimmed. Rows with no values are left out. */
    public static Map<String, List<String>> read(byte[] file) throws IOException {
        List<Document> readings = Document.readings(file, UTF_8, null, Document.SEPARATORS);
        requireUnicode(file);
        List<Row> rows = new ArrayList<>();
        Collections.max(readings, Comparator.comparingInt(TextColumns::headerWidth))
                .walk(row -> row.isEmpty() || rows.add(row));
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
                        + ". Put quotes around a text that holds the separator or a line break, and delete any title.");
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

    private static int headerWidth(Document reading) {
        List<Row> first = new ArrayList<>();
        reading.sample(row -> {
            first.add(row);
            return false;
        });
        return first.isEmpty() ? 0 : first.get(0).fields();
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
