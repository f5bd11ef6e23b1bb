package dev.weft.spark.internal;

import dev.weft.array.NdArray;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Where one input is read: from a plain column for each of its values, or from one column of arrays. Those nest once for
 * each axis, or less where they hold a fixed shape flat.
 */
record InputColumn(RowType type, List<SourceColumn> sources) implements Serializable {
    static InputColumn find(RowType type, StructType schema, ColumnChoice columns) {
        List<SourceColumn> sources = type.columnsIn(List.of(schema.fieldNames())).stream()
                .map(name -> columns.take(name, type.name()))
                .toList();
        boolean spread = sources.size() > 1;
        for (SourceColumn source : sources) {
            int depth = source.depth();
            boolean flat = type.isFixed() && (depth == 1 || (depth == 0 && RowType.count(type.lengths()) == 1));
            if (!source.convertsTo(type.dtype()) || (spread ? depth > 0 : depth != type.rank() && !flat)) {
                throw source.bad("is "
                        + schema.fields()[source.position()].dataType().catalogString()
                        + ", but the graph takes " + type + " for each row. Make it "
                        + (spread ? OutputColumns.elementType(type) : OutputColumns.sparkType(type)).catalogString()
                        + ".");
            }
        }
        return new InputColumn(type, sources);
    }

    /** Returns the row's value, without an axis of rows, or throws if it does not fit the input. */
    NdArray read(InternalRow row) {
        return sources.get(0).depth() == 0 ? readPlain(row) : readArrays(row, sources.get(0));
    }

    private NdArray readPlain(InternalRow row) {
        NdArray value = type.allocate(type.isFixed() ? type.lengths() : new long[] {sources.size()});
        for (int i = 0; i < sources.size(); i++) {
            SourceColumn source = sources.get(i);
            Object element = source.element(row, source.position());
            if (element == null && !type.nullIsMissing()) {
                throw source.bad("is null");
            }
            source.store(value, i, element);
        }
        return value;
    }

    private NdArray readArrays(InternalRow row, SourceColumn source) {
        if (row.isNullAt(source.position())) {
            throw source.bad("is null");
        }
        long[] lengths = new long[source.depth()];
        Arrays.fill(lengths, RowType.ANY);
        List<@Nullable Object> elements = new ArrayList<>();
        collect(row, source.position(), 0, lengths, elements);
        NdArray value = type.allocate(shapeFor(lengths, source));
        for (int i = 0; i < elements.size(); i++) {
            source.store(value, i, elements.get(i));
        }
        return value;
    }

    /** Gathers the elements of the value that a row or an array holds at an index. */
    private void collect(
            SpecializedGetters holder, int index, int axis, long[] lengths, List<@Nullable Object> elements) {
        SourceColumn source = sources.get(0);
        if (holder.isNullAt(index) && (axis < lengths.length || !type.nullIsMissing())) {
            throw source.bad("holds a null");
        }
        if (axis == lengths.length) {
            elements.add(source.element(holder, index));
            return;
        }
        ArrayData items = holder.getArray(index);
        int length = items.numElements();
        if (lengths[axis] != RowType.ANY && lengths[axis] != length) {
            throw source.bad("is ragged: it has arrays of " + lengths[axis] + " and of " + length + " side by side");
        }
        lengths[axis] = length;
        for (int i = 0; i < length; i++) {
            collect(items, i, axis + 1, lengths, elements);
        }
    }

    private long[] shapeFor(long[] found, SourceColumn source) {
        long[] wanted = type.lengths();
        if (found.length != type.rank()) {
            if (RowType.count(found) != RowType.count(wanted)) {
                throw source.bad("has " + RowType.count(found) + " values, but the graph takes " + RowType.count(wanted)
                        + " as " + type);
            }
            return wanted;
        }
        // An empty array says nothing of the axes within it.
        Arrays.setAll(found, axis -> found[axis] == RowType.ANY ? Math.max(0, wanted[axis]) : found[axis]);
        if (IntStream.range(0, found.length)
                .anyMatch(axis -> wanted[axis] != RowType.ANY && wanted[axis] != found[axis])) {
            throw source.bad("has the shape " + Arrays.toString(found) + ", but the graph takes " + type);
        }
        return found;
    }
}
