package dev.weft.cli.internal.table;

import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.text.TextProgress;
import dev.weft.error.BadRequestException;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.io.ArrayFormat;
import dev.weft.internal.io.AtomicFile;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.csv.Row;
import dev.weft.io.ColumnLookup;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Streams a table through a program. It holds one batch of rows at a time. */
public final class TableScorer {
    private final Program program;
    private final TableRequest request;
    private final Consumer<String> notices;
    private final PrintWriter err;
    private final List<RowInput> inputs;
    private final BatchSize batchSize;
    private final Categories categories;

    /** Takes a refusal of the table past the code that would put the output file's name before it. */
    private static final class TableFault extends RuntimeException {
        private static final long serialVersionUID = 1;

        final InvalidInputException refusal;

        TableFault(InvalidInputException refusal) {
            super(refusal);
            this.refusal = refusal;
        }
    }

    public TableScorer(
            Program program, GraphSource source, TableRequest request, Consumer<String> notices, PrintWriter err) {
        this.program = program;
        this.request = request;
        this.notices = notice -> notices.accept(request.file() + ": " + notice);
        this.err = err;
        this.inputs = program.inputs().values().stream().map(RowInput::of).toList();
        this.batchSize = new BatchSize(inputs, source);
        this.categories = new Categories(source);
    }

    /** Writes the results to a file, which appears or changes only once every row is scored. */
    public void save(Path file) throws IOException {
        char separator = ArrayFormat.of(file) == ArrayFormat.TSV ? '\t' : ',';
        try {
            AtomicFile.write(file, out -> {
                try {
                    write(new OutputStreamWriter(out, StandardCharsets.UTF_8), separator);
                } catch (InvalidInputException e) {
                    throw new TableFault(e);
                } catch (UncheckedIOException e) {
                    throw e.getCause();
                }
            });
        } catch (TableFault fault) {
            throw fault.refusal;
        }
    }

    /** Prints the results as they come. */
    public void print(PrintWriter out) throws IOException {
        write(out, ',');
    }

    private void write(Writer out, char separator) throws IOException {
        long length = Files.isRegularFile(request.file()) ? Files.size(request.file()) : 0;
        TextProgress progress = new TextProgress(err, length);
        try {
            ByteSource.read(
                    request.file(), source -> stream(new CountedStream(source.stream()), out, separator, progress));
        } catch (IOException | RuntimeException e) {
            progress.interrupt();
            throw e;
        }
    }

    /** Returns the number of rows. */
    private long stream(CountedStream in, Writer out, char separator, TextProgress progress) throws IOException {
        TableRows table = new TableRows(in, request, knownNames(), notices);
        ColumnPlan plan = new ColumnPlan(inputs, table, request, notices);
        CellReader cells = new CellReader(plan.columns(), table, request, categories);
        ResultTable results =
                new ResultTable(program.outputs().values(), table.names(), plan.carried(), request, out, separator);
        long done = 0;
        List<Row> batch = new ArrayList<>();
        for (Row row = table.next(); row != null; row = table.next()) {
            batch.add(row);
            if (batchSize.isFullWith(row, batch.size())) {
                score(batch, cells, results);
                results.flush();
                done += batch.size();
                batch.clear();
                progress.reachedRows(done, in.count(), false);
                // The reader has gone, as head does once it has its lines.
                if (out instanceof PrintWriter printer && printer.checkError()) {
                    return done;
                }
            }
        }
        if (!batch.isEmpty()) {
            score(batch, cells, results);
        }
        results.finish();
        progress.reachedRows(done + batch.size(), in.count(), true);
        categories.notices().forEach(notices);
        results.describeUndefinedRows().ifPresent(notices);
        return done + batch.size();
    }

    /** Returns the names by which to recognise the header. */
    private Set<String> knownNames() {
        List<String> names = new ArrayList<>(request.columns());
        inputs.forEach(input -> names.addAll(input.spec().columnNames()));
        inputs.forEach(input -> names.addAll(
                input.width() == 1 ? List.of(input.name()) : List.of(input.name() + "0", input.name() + "1")));
        Set<String> known = new HashSet<>(names.stream().map(ColumnLookup::bare).toList());
        known.remove("");
        return known;
    }

    /** A batch that the program turns down is halved, until it fits the memory or the row at fault is found. */
    private void score(List<Row> rows, CellReader cells, ResultTable results) {
        List<Row> padded = new ArrayList<>(rows);
        padded.addAll(Collections.nCopies(batchSize.padded(rows.size()) - rows.size(), rows.get(0)));
        Map<String, NdArray> outputs;
        try {
            outputs = program.run(cells.inputs(padded));
        } catch (BadRequestException | InsufficientMemoryException e) {
            if (rows.size() == 1) {
                Row row = rows.get(0);
                String hint = e instanceof BadRequestException ? cells.describeUnknownCategories(row) : "";
                throw new InvalidInputException("line " + row.line() + ": " + e.getMessage() + hint, e);
            }
            score(rows.subList(0, rows.size() / 2), cells, results);
            score(rows.subList(rows.size() / 2, rows.size()), cells, results);
            return;
        }
        if (!batchSize.isMeasured()) {
            long elements = outputs.values().stream().mapToLong(NdArray::size).sum();
            batchSize.measure(padded.size(), program.statistics().workspaceBytes() + elements * Long.BYTES);
        }
        results.write(rows, outputs, padded.size());
    }
}
