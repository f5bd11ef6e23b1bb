package dev.weft.spark.internal;

import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Scores a partition as it is read, and keeps its order. Only rows of equal sizes can share a run, since nothing says
 * how a graph would take padding, so it reads ahead for a bounded stretch to fill each batch.
 */
final class ScoredRows implements Iterator<InternalRow> {
    private static final long BATCHES_AHEAD = 16;

    private final Scoring scoring;
    private final Program program;
    private final Iterator<InternalRow> source;
    private final Deque<Entry> window = new ArrayDeque<>();

    /** The rows of the window that have yet to run, by their sizes. The first batch has the oldest row. */
    private final Map<List<Long>, List<Waiting>> batches = new LinkedHashMap<>();

    private long rowsRead;

    private record Waiting(Entry entry, Example example) {}

    private static final class Entry {
        private final long position;
        private final InternalRow given;
        private final @Nullable Object[] added;
        private boolean done;

        /** Spark reuses a row's buffer for the next, so this keeps a copy. */
        Entry(long position, InternalRow row, int columns) {
            this.position = position;
            this.given = row.copy();
            this.added = new Object[columns - row.numFields()];
        }
    }

    ScoredRows(Scoring scoring, Program program, Iterator<InternalRow> source) {
        this.scoring = scoring;
        this.program = program;
        this.source = source;
    }

    @Override
    public boolean hasNext() {
        return !window.isEmpty() || source.hasNext();
    }

    @Override
    public InternalRow next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        while (window.isEmpty() || !window.getFirst().done) {
            if (window.size() < BATCHES_AHEAD * scoring.batchSize() && source.hasNext()) {
                admit(source.next());
            } else {
                runBatch(batches.keySet().iterator().next());
            }
        }
        Entry entry = window.removeFirst();
        return new JoinedRow(entry.given, new GenericInternalRow(entry.added));
    }

    private void admit(InternalRow row) {
        Entry entry = new Entry(rowsRead++, row, scoring.schema().size());
        window.addLast(entry);
        Example example;
        try {
            example = scoring.reader().read(row);
        } catch (InvalidInputException e) {
            reject(entry, e);
            return;
        }
        List<Long> sizes = example.sizes();
        List<Waiting> batch = batches.computeIfAbsent(sizes, key -> new ArrayList<>());
        batch.add(new Waiting(entry, example));
        if (batch.size() == scoring.batchSize()) {
            runBatch(sizes);
        }
    }

    private void runBatch(List<Long> sizes) {
        run(Objects.requireNonNull(batches.remove(sizes)));
    }

    /** A refusal, as of an index out of range, does not say whose fault it is. Halving the batch finds out. */
    private void run(List<Waiting> batch) {
        Map<String, NdArray> outputs;
        try {
            outputs = program.run(Example.stack(
                    scoring.signature().inputs(),
                    batch.stream().map(Waiting::example).toList()));
        } catch (InvalidInputException e) {
            if (batch.size() == 1) {
                reject(batch.get(0).entry(), e);
            } else {
                run(batch.subList(0, batch.size() / 2));
                run(batch.subList(batch.size() / 2, batch.size()));
            }
            return;
        }
        List<RowType> types = scoring.signature().outputs();
        for (int output = 0; output < types.size(); output++) {
            String name = types.get(output).name();
            Object[] values = OutputColumns.split(Objects.requireNonNull(outputs.get(name)));
            if (values.length != batch.size()) {
                throw new InvalidInputException(
                        "output '" + name + "' is " + outputs.get(name).describe() + " for " + batch.size()
                                + " rows, but its first axis must count them. Reshape it in the graph.");
            }
            for (int row = 0; row < values.length; row++) {
                batch.get(row).entry().added[output] = values[row];
            }
        }
        batch.forEach(waiting -> waiting.entry().done = true);
    }

    private void reject(Entry entry, InvalidInputException fault) {
        if (!scoring.keepsBadRows()) {
            throw RowReader.failure(entry.position, fault, "Filter such rows out, or use SparkScorer.keepBadRows.");
        }
        entry.added[entry.added.length - 1] = UTF8String.fromString(fault.getMessage());
        entry.done = true;
    }
}
