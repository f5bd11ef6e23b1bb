package dev.weft.internal.io.csv;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the separator of a table of numbers. Bytes that are not valid become replacement characters, which harms only names. */
final class NumericReading {
    private static final int SAMPLED_ROWS = 100;
    private static final int SAMPLED_CELLS = 100_000;

    private long score;
    private int rows;
    private long cells;

    private NumericReading() {}

    /** Takes the separator that is stated, or the one that gives most rows of numbers, or else the comma. */
    static Document of(byte[] text, @Nullable Character given) throws IOException {
        List<Document> readings = Document.readings(text, StandardCharsets.UTF_8, given, Document.SEPARATORS + " ");
        if (readings.size() == 1) {
            return readings.get(0);
        }
        Document best = readings.get(Document.SEPARATORS.indexOf(','));
        long bestScore = 0;
        for (Document candidate : readings) {
            NumericReading tally = new NumericReading();
            candidate.sample(tally::add);
            if (tally.score > bestScore) {
                best = candidate;
                bestScore = tally.score;
            }
        }
        return best;
    }

    /** Rows of numbers decide, and rows with some break ties. Returns whether more rows are needed. */
    private boolean add(Row row) {
        long numbers = row.numbers();
        if (row.width() > 1 && numbers > 0) {
            score += numbers == row.filled() ? SAMPLED_ROWS : 1;
        }
        cells += row.width();
        return ++rows < SAMPLED_ROWS && (score < SAMPLED_ROWS || cells < SAMPLED_CELLS);
    }
}
