package dev.weft.cli.internal.table;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.CheckedStore;
import dev.weft.internal.io.Text;
import dev.weft.internal.io.csv.NumberStyle;
import dev.weft.internal.io.csv.Row;
import dev.weft.internal.io.csv.StyleEvidence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns rows into a program's inputs. */
final class CellReader {
    /** What R, databases, pandas and spreadsheets write for a missing number. In a column of text these are text. */
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n");

    private final Map<RowInput, List<Integer>> columns;
    private final TableRows table;
    private final TableRequest request;
    private final Categories categories;
    private final StyleEvidence evidence = new StyleEvidence();

    /** Null until a cell has needed it. From then on it holds for the rest of the table. */
    private @Nullable NumberStyle style;

    /** Where a column goes in the rows of an array. Text needs no store. */
    private record Destination(
            int column, NdArray array, @Nullable CheckedStore store, boolean categorical, int offset, int width) {}

    CellReader(Map<RowInput, List<Integer>> columns, TableRows table, TableRequest request, Categories categories) {
        this.columns = columns;
        this.table = table;
        this.request = request;
        this.categories = categories;
        List<Integer> numeric = columns.entrySet().stream()
                .filter(entry -> !entry.getKey().spec().isText())
                .flatMap(entry -> entry.getValue().stream())
                .toList();
        for (Row row : table.sample()) {
            numeric.forEach(column -> evidence.add(row, column));
        }
    }

    static boolean isMissing(String cell) {
        return MISSING.contains(cell.toLowerCase(Locale.ROOT));
    }

    /** Goes row by row, which finds the first bad line first, and reads the cells as they lie in memory. */
    Map<String, NdArray> inputs(List<Row> rows) {
        Map<String, NdArray> inputs = new HashMap<>();
        List<Destination> destinations = new ArrayList<>();
        columns.forEach((input, sources) -> {
            NdArray array = input.allocate(rows.size(), sources.size());
            inputs.put(input.name(), array);
            CheckedStore store = array.isText() ? null : new CheckedStore(array);
            for (int i = 0; i < sources.size(); i++) {
                destinations.add(
                        new Destination(sources.get(i), array, store, categories.areIn(input), i, sources.size()));
            }
        });
        for (int i = 0; i < rows.size(); i++) {
            for (Destination destination : destinations) {
                copy(rows.get(i), destination, i * destination.width() + destination.offset());
            }
        }
        return inputs;
    }

    /** Returns a sentence on the categories of a row that the model does not know, which may be why it refuses the row. */
    String describeUnknownCategories(Row row) {
        List<String> unknown = columns.entrySet().stream()
                .filter(entry -> categories.areIn(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream())
                .map(column -> categories.recognise(row, column))
                .filter(text -> !categories.isKnown(text))
                .toList();
        return unknown.isEmpty() ? "" : ". The model does not know " + ColumnNames.list(unknown);
    }

    private void copy(Row row, Destination to, int position) {
        int column = to.column();
        if (to.store() == null) {
            String written = request.text(row, column);
            String text = to.categorical() ? categories.recognise(row, column) : written;
            ((String[]) to.array().data())[position] = text.isEmpty() ? null : text;
        } else {
            String number = number(row, column);
            if (!to.store().putNumber(position, number)) {
                throw misfit(row, column, number, to.array().dtype());
            }
        }
    }

    private String number(Row row, int column) {
        String cell = row.cell(column);
        String number =
                Objects.requireNonNullElse(style, NumberStyle.DECIMAL_POINT).normalise(cell);
        if (number != null && (style != null || (cell.indexOf('.') < 0 && cell.indexOf(',') < 0))) {
            return number;
        }
        if (isMissing(cell)) {
            return "NaN";
        }
        if (!evidence.add(row, column)) {
            throw refusal(row, column, Text.quote(cell) + " is not a number. Leave a missing value empty.");
        }
        if (style == null) {
            style = evidence.decide(table.separator());
            return number(row, column);
        }
        throw refusal(
                row, column, Text.quote(cell) + " has another decimal mark than the rows above. Use one throughout.");
    }

    private InvalidInputException misfit(Row row, int column, String number, DType type) {
        return refusal(
                row,
                column,
                number.equals("NaN")
                        ? "the value is missing, but the model takes " + type + " there, which cannot be"
                        : Text.quote(row.cell(column)) + " does not fit " + type);
    }

    private InvalidInputException refusal(Row row, int column, String cause) {
        String name = table.hasHeader() ? " (" + Text.quote(table.names().get(column)) + ")" : "";
        return new InvalidInputException("line " + row.line() + ", column " + (column + 1) + name + ": " + cause);
    }
}
