package dev.weft.cli.internal.table;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.weft.TensorSpec;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.csv.NumberStyle;
import dev.weft.internal.io.csv.Row;
import dev.weft.internal.io.csv.TableWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Writes a header, and then for each row the cells that are carried through and the program's outputs. */
final class ResultTable {
    /** With one of these first, a spreadsheet takes a cell for a formula. */
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private final Collection<TensorSpec> outputs;
    private final List<String> names;
    private final List<Integer> carried;
    private final TableRequest request;
    private final CsvWriter writer;

    /** How many cells of a row each output fills. The first results decide, and until then it is empty. */
    private final Map<String, Integer> widths = new LinkedHashMap<>();

    private long undefinedRows;
    private long firstUndefinedLine;

    ResultTable(
            Collection<TensorSpec> outputs,
            List<String> names,
            List<Integer> carried,
            TableRequest request,
            Writer out,
            char separator) {
        this.outputs = outputs;
        this.names = names;
        this.carried = carried;
        this.request = request;
        boolean oneColumn = carried.isEmpty() && outputs.size() == 1;
        CsvWriter.CsvWriterBuilder builder =
                CsvWriter.builder().fieldSeparator(separator).lineDelimiter(LineDelimiter.LF);
        // Readers skip a blank line, which is what an empty cell by itself would be.
        this.writer = (oneColumn ? builder.quoteStrategy(QuoteStrategies.EMPTY) : builder).build(out);
    }

    /** Writes the rows' results, which lead a batch of so many. */
    void write(List<Row> rows, Map<String, NdArray> results, int batch) {
        boolean first = widths.isEmpty();
        results.forEach((name, array) -> checkShape(name, array, batch));
        if (first) {
            writeHeader();
        }
        for (int i = 0; i < rows.size(); i++) {
            CsvWriter.CsvWriterRecord cells = writer.writeRecord();
            for (int column : carried) {
                cells.writeField(asText(request.text(rows.get(i), column)));
            }
            boolean undefined = false;
            for (NdArray array : results.values()) {
                long width = array.size() / batch;
                for (long position = i * width; position < (i + 1) * width; position++) {
                    cells.writeField(array.isText() ? asText(element(array, position)) : element(array, position));
                    undefined |= !array.isText() && Double.isNaN(array.getDouble(position));
                }
            }
            cells.endRecord();
            if (undefined && undefinedRows++ == 0) {
                firstUndefinedLine = rows.get(i).line();
            }
        }
    }

    /** A classifier gives a label even where its scores are NaN, and that label is easy to take for a result. */
    Optional<String> describeUndefinedRows() {
        return undefinedRows == 0
                ? Optional.empty()
                : Optional.of(Quantities.count(undefinedRows, "row") + " gave nan, the first on line "
                        + firstUndefinedLine + ". The model may have no way to fill in missing values.");
    }

    /** Passes on what is written so far. */
    void flush() throws IOException {
        writer.flush();
    }

    /** Ends the table, which has a header even if it has no rows. */
    void finish() throws IOException {
        if (widths.isEmpty()) {
            for (TensorSpec output : outputs) {
                long[] shape = output.isKnown() ? output.shape() : new long[0];
                widths.put(output.name(), (int)
                        Math.abs(Arrays.stream(shape).skip(1).reduce(1, (a, b) -> a * b)));
            }
            writeHeader();
        }
        flush();
    }

    private void checkShape(String name, NdArray array, int batch) {
        if (!array.isText() && array.dtype().isComplex()) {
            throw new InvalidInputException("output '" + name + "' is complex, which a table cannot hold");
        }
        if (batch > 1 && (array.rank() == 0 || array.dim(0) != batch)) {
            throw new InvalidInputException("output '" + name + "' is " + array.describe() + " for " + batch
                    + " rows, so it has no entry for each. Choose the outputs that do with --select.");
        }
        int width = (int) (array.size() / batch);
        if (widths.computeIfAbsent(name, any -> width) != width) {
            throw new InvalidInputException("output '" + name + "' has " + width + " values in a row here, and "
                    + widths.get(name) + " above. A table needs the same number throughout.");
        }
    }

    private void writeHeader() {
        List<String> results = new ArrayList<>();
        for (TensorSpec output : outputs) {
            int width = Objects.requireNonNull(widths.get(output.name()));
            Optional<NdArray> labels = output.classLabels().filter(classes -> classes.size() == width);
            for (int i = 0; i < width; i++) {
                String suffix = labels.isPresent() ? element(labels.get(), i) : Integer.toString(i);
                results.add(width == 1 && labels.isEmpty() ? output.name() : output.name() + "_" + suffix);
            }
        }
        Set<String> taken = new HashSet<>(results);
        List<String> header = new ArrayList<>();
        for (int column : carried) {
            String name = names.get(column);
            header.add(taken.contains(name) ? "input_" + name : name);
        }
        header.addAll(results);
        writer.writeRecord(header.stream().map(ResultTable::asText).toList());
    }

    private static String element(NdArray array, long position) {
        return array.isText() ? ((String[]) array.data())[(int) position] : TableWriter.format(array, position);
    }

    /** An apostrophe tells a spreadsheet that what follows is text. */
    private static String asText(String text) {
        String start = text.stripLeading();
        boolean formula = !start.isEmpty()
                && (FORMULA_STARTS.indexOf(start.charAt(0)) >= 0 || FORMULA_STARTS.indexOf(text.charAt(0)) >= 0)
                && !NumberStyle.isNumber(text.strip());
        return formula ? "'" + text : text;
    }
}
