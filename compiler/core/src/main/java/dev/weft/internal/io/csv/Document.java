package dev.weft.internal.io.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Limits;
import dev.weft.internal.io.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's bytes with their encoding and separator, whose rows can be walked any number of times. */
final class Document {
    /** In order of preference: the later ones also occur inside numbers. */
    private static final String SEPARATORS = "\t;|, ";

    private static final int SAMPLED_ROWS = 100;
    private static final int SAMPLED_CELLS = 100_000;

    /** Excel's way of naming the separator, on a line of its own. */
    private static final Pattern SEPARATOR_LINE = Pattern.compile("\"?sep=([^\"\r\n])\"?[\r\n]");

    private final EncodedText text;
    private final char separator;

    private Document(EncodedText text, char separator) {
        this.text = text;
        this.separator = separator;
    }

    /** Finds the separator: the one that the file declares, or else the one that gives most rows of numbers. */
    static Document of(EncodedText text) throws IOException {
        Matcher declared = SEPARATOR_LINE.matcher(text.start());
        if (declared.lookingAt()) {
            return new Document(text, declared.group(1).charAt(0));
        }
        Document best = new Document(text, ',');
        long bestScore = 0;
        for (int i = 0; i < SEPARATORS.length(); i++) {
            Document candidate = new Document(text, SEPARATORS.charAt(i));
            long score = candidate.score();
            if (score > bestScore) {
                best = candidate;
                bestScore = score;
            }
        }
        return best;
    }

    char separator() {
        return separator;
    }

    boolean declaresSeparator() {
        return SEPARATOR_LINE.matcher(text.start()).lookingAt();
    }

    /** Gives each row that is not blank to the visitor, until that returns false. */
    void walk(Predicate<Row> visitor) throws IOException {
        long skippedLines = declaresSeparator() ? 1 : 0;
        long line = 0;
        try (CsvReader<CsvRecord> records = CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .trimWhitespacesAroundQuotes(separator != ' ' && separator != '\t')
                .allowUnclosedQuote(false)
                .build(CsvRecordHandler.of(handler -> handler.maxFields(Limits.MAX_CSV_COLUMNS)), text.open())) {
            for (CsvRecord fields : records) {
                line = fields.getStartingLineNumber();
                Row row = new Row(line, cells(fields));
                if (row.width() > 0 && line > skippedLines && !visitor.test(row)) {
                    return;
                }
            }
        } catch (CsvParseException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new InvalidInputException(
                    "the row after line " + line + " is malformed. Check its quotes: "
                            + Text.quote(String.valueOf(cause.getMessage())),
                    e);
        }
    }

    /** Rates the first rows as split by this separator. Rows of numbers decide, and rows with some break ties. */
    private long score() throws IOException {
        var tally = new Object() {
            long score;
            int rows;
            long cells;
        };
        try {
            walk(row -> {
                long numbers = row.numbers();
                if (row.width() > 1 && numbers > 0) {
                    tally.score += numbers == row.filled() ? SAMPLED_ROWS : 1;
                }
                tally.cells += row.width();
                return ++tally.rows < SAMPLED_ROWS && (tally.score < SAMPLED_ROWS || tally.cells < SAMPLED_CELLS);
            });
            return tally.score;
        } catch (InvalidInputException e) {
            // Quotes that belong to another separator look malformed. With the right one, reading reports the fault.
            return tally.score;
        }
    }

    private List<String> cells(CsvRecord fields) {
        List<String> cells = new ArrayList<>(fields.getFieldCount());
        for (int i = 0; i < fields.getFieldCount(); i++) {
            String cell = trim(fields.getField(i));
            // Runs of spaces align columns.
            if (separator != ' ' || !cell.isEmpty()) {
                cells.add(cell);
            }
        }
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        return cells;
    }

    private static String trim(String cell) {
        int start = 0;
        int end = cell.length();
        while (start < end && isPadding(cell.charAt(start))) {
            start++;
        }
        while (start < end && isPadding(cell.charAt(end - 1))) {
            end--;
        }
        return cell.substring(start, end);
    }

    /** Includes the no-break spaces, the zero-width ones that pasting leaves, and the end-of-file mark of DOS. */
    private static boolean isPadding(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b' || c == 0x1a;
    }
}
