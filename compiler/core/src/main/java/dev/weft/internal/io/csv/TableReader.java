package dev.weft.internal.io.csv;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.CheckedStore;
import dev.weft.internal.io.HeapBudget;
import java.io.IOException;
import java.util.Objects;

/** Reads a table of numbers as a matrix: it finds the layout first, and then fills an array of that size. */
public final class TableReader {
    private final NumberStyle style;
    private final TableLayout layout;
    private final NdArray table;
    private final CheckedStore store;
    private int position;

    private TableReader(TableLayout layout, NumberStyle style, DType dtype) {
        this.style = style;
        this.layout = layout;
        this.table = HeapBudget.allocate(
                dtype, new long[] {layout.rows(), layout.columns().count()}, "the table");
        this.store = new CheckedStore(table);
    }

    public static ParsedTable read(ByteSource source, DType dtype, TableFormat format) throws IOException {
        Document document = NumericReading.of(source.readRest("the text"), format.separator());
        TableLayout layout = TableLayout.of(document, format);
        TableReader reader = new TableReader(layout, layout.style(document.separator()), dtype);
        document.walk(row -> {
            if (layout.holds(row)) {
                reader.add(row);
            }
            return true;
        });
        return new ParsedTable(reader.table, layout.columns().names(), layout.notices());
    }

    private void add(Row row) {
        for (int column = layout.columns().start(); column < layout.columns().end(); column++) {
            if (!store.putNumber(position, Objects.requireNonNull(style.normalise(row.cell(column))))) {
                throw new InvalidInputException(row.locate(column) + " does not fit " + table.dtype());
            }
            position++;
        }
    }
}
