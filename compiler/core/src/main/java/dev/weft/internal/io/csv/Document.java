package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table's bytes with their separator, whose rows can be walked any number of times. The text is UTF-8 unless a byte
 * order mark says otherwise. Bytes that are not valid become replacement characters, which harms only names.
 */
final class Document {
    /** In order of preference: the later ones also occur inside numbers. */
    private static final String SEPARATORS = "\t;|, ";

    private static final int SAMPLED_ROWS = 100;
    private static final int SAMPLED_CELLS = 100_000;

    private final byte[] text;
    private final char separator;
    private final boolean stated;
    private final int skippedLines;

    private Document(byte[] text, char separator, boolean stated, int skippedLines) {
        this.text = text;
        this.separator = separator;
        this.stated = stated;
        this.skippedLines = skippedLines;
    }

    /** Takes the given separator, or the one that the file declares, or the one that gives most rows of numbers. */
    static Document of(byte[] text, @Nullable Character given) throws IOException {
        Optional<Character> declared = RowStream.declaredSeparator(text, StandardCharsets.UTF_8);
        if (declared.isPresent()) {
            return new Document(text, given != null ? given : declared.get(), true, 1);
        }
        return given != null ? new Document(text, given, true, 0) : detect(text);
    }

    private static Document detect(byte[] text) throws IOException {
        Document best = new Document(text, ',', false, 0);
        long bestScore = 0;
        for (int i = 0; i < SEPARATORS.length(); i++) {
            Document candidate = new Document(text, SEPARATORS.charAt(i), false, 0);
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

    /** Tells whether the caller or the file named the separator. */
    boolean isSeparatorStated() {
        return stated;
    }

    /** Gives each row to the visitor, the empty ones too, until that returns false. */
    void walk(Predicate<Row> visitor) throws IOException {
        RowStream rows = new RowStream(new ByteArrayInputStream(text), StandardCharsets.UTF_8, separator);
        Row row = rows.next();
        while (row != null && (row.line() <= skippedLines || visitor.test(row))) {
            row = rows.next();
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
                tally.rows += row.isEmpty() ? 0 : 1;
                return tally.rows < SAMPLED_ROWS && (tally.score < SAMPLED_ROWS || tally.cells < SAMPLED_CELLS);
            });
            return tally.score;
        } catch (InvalidInputException e) {
            // Quotes that belong to another separator look malformed. With the right one, reading reports the fault.
            return tally.score;
        }
    }
}
