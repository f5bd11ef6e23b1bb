package dev.weft.cli.internal.table;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.io.csv.Row;
import java.util.List;

/** Decides how many rows run together: enough to make a run's overhead small, and few enough for any heap. */
final class BatchSize {
    private static final int FIRST_ROWS = 32;
    private static final int MOST_ROWS = 4096;
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final long MOST_BYTES = 16 << 20;

    /** What a cell costs beyond its characters, as so many of them. */
    private static final int CELL_OVERHEAD = 16;

    /** The length of the inputs' first axis, if the model fixes it. Otherwise 0. */
    private final int fixed;

    /** A text may become a row of thousands of counts before the graph sees it. */
    private final long inputBytes;

    private int rows = FIRST_ROWS;
    private boolean measured;
    private long characters;

    BatchSize(List<RowInput> inputs, GraphSource source) {
        List<Long> lengths = inputs.stream()
                .map(input -> input.spec().shape()[0])
                .filter(length -> length > 0)
                .distinct()
                .toList();
        if (inputs.isEmpty() || lengths.size() > 1) {
            throw new InvalidInputException("--table needs inputs whose first axes all count rows, but the model takes "
                    + inputs.stream().map(RowInput::spec).toList());
        }
        fixed = lengths.isEmpty() ? 0 : Math.toIntExact(lengths.get(0));
        inputBytes = source.numeric().inputTypes().values().stream()
                .mapToLong(
                        type -> type.count().evaluate(name -> 1) * type.dtype().bytes())
                .sum();
    }

    /** Returns how many rows a run must be given to score so many. */
    int padded(int count) {
        return Math.max(count, fixed);
    }

    /** Takes note of the row that has just joined a batch, and tells whether that is now full. */
    boolean isFullWith(Row row, int count) {
        characters = count == 1 ? 0 : characters;
        for (String cell : row.untrimmed()) {
            characters += CELL_OVERHEAD + cell.length();
        }
        return fixed > 0 ? count == fixed : count >= rows || characters >= MOST_CHARACTERS;
    }

    boolean isMeasured() {
        return measured;
    }

    /** Learns from the memory that the first run took, beside its inputs. */
    void measure(int count, long bytes) {
        measured = true;
        rows = (int) Math.max(1, Math.min(MOST_ROWS, MOST_BYTES / (1 + inputBytes + bytes / count)));
    }
}
