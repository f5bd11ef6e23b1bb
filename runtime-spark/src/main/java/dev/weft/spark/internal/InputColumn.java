package dev.weft.spark.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.mutable.ArraySeq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The column from which one input is read.
 *
 * @param depth how deeply its arrays nest: once for each axis, or less where it holds a fixed shape flat
 */
record InputColumn(RowType type, int position, int depth) implements Serializable {
    private static final Set<DataType> INTEGERS =
            Set.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

    static InputColumn find(RowType type, StructType schema) {
        List<String> names = List.of(schema.fieldNames());
        int position = names.indexOf(type.name());
        if (position < 0 || position != names.lastIndexOf(type.name())) {
            throw new InvalidInputException("input '" + type.name() + "' needs one column of that name, but the columns"
                    + " are " + names + ". Use withColumnRenamed.");
        }
        DataType declared = schema.fields()[position].dataType();
        DataType element = declared;
        int depth = 0;
        for (; element instanceof ArrayType array; depth++) {
            element = array.elementType();
        }
        boolean flat = type.isFixed() && (depth == 1 || (depth == 0 && count(type.lengths()) == 1));
        if (!converts(element, type.dtype()) || (depth != type.rank() && !flat)) {
            String usual = OutputColumns.sparkType(type).catalogString();
            throw new InvalidInputException("column '" + type.name() + "' is " + declared.catalogString()
                    + ", but the graph takes " + type + " for each row. Make it " + usual + ".");
        }
        return new InputColumn(type, position, depth);
    }

    /** Returns the row's value, without an axis of rows, or throws if it does not fit the input. */
    NdArray read(Row row) {
        Object cell = row.get(position);
        if (cell == null) {
            throw bad("is null");
        }
        long[] lengths = new long[depth];
        Arrays.fill(lengths, RowType.ANY);
        List<Object> elements = new ArrayList<>();
        collect(cell, 0, lengths, elements);
        long[] shape = shapeFor(lengths);
        return type.dtype().isFloat()
                ? NdArrays.ofDoubles(
                        type.dtype(),
                        elements.stream().mapToDouble(InputColumn::real).toArray(),
                        shape)
                : NdArrays.ofLongs(
                        type.dtype(), elements.stream().mapToLong(this::whole).toArray(), shape);
    }

    private void collect(@Nullable Object value, int axis, long[] lengths, List<Object> elements) {
        if (value == null) {
            throw bad("holds a null");
        }
        if (axis == depth) {
            elements.add(value);
            return;
        }
        Collection<?> items = itemsOf(value);
        if (lengths[axis] != RowType.ANY && lengths[axis] != items.size()) {
            throw bad("is ragged: it has arrays of " + lengths[axis] + " and of " + items.size() + " side by side");
        }
        lengths[axis] = items.size();
        for (Object item : items) {
            collect(item, axis + 1, lengths, elements);
        }
    }

    /** Spark hands on the rows of a preceding {@code map} as they are, so an array may have any form that it accepts. */
    private static Collection<?> itemsOf(Object array) {
        if (array instanceof Collection<?> items) {
            return items;
        }
        if (array instanceof scala.collection.Iterable<?> items) {
            return CollectionConverters.asJavaCollection(items);
        }
        return CollectionConverters.asJavaCollection(ArraySeq.make(array));
    }

    private long[] shapeFor(long[] found) {
        long[] wanted = type.lengths();
        if (depth != type.rank()) {
            if (count(found) != count(wanted)) {
                throw bad("has " + count(found) + " values, but the graph takes " + count(wanted) + " as " + type);
            }
            return wanted;
        }
        // An empty array says nothing of the axes within it.
        Arrays.setAll(found, axis -> found[axis] == RowType.ANY ? Math.max(0, wanted[axis]) : found[axis]);
        if (IntStream.range(0, depth).anyMatch(axis -> wanted[axis] != RowType.ANY && wanted[axis] != found[axis])) {
            throw bad("has the shape " + Arrays.toString(found) + ", but the graph takes " + type);
        }
        return found;
    }

    private static double real(Object element) {
        return element instanceof Decimal decimal ? decimal.toDouble() : ((Number) element).doubleValue();
    }

    private long whole(Object element) {
        if (element instanceof Boolean truth) {
            return truth ? 1 : 0;
        }
        long value = ((Number) element).longValue();
        int spare = Long.SIZE - type.dtype().bits();
        long stored = type.dtype().isUnsigned() ? (value << spare) >>> spare : (value << spare) >> spare;
        if (stored != value) {
            throw bad("holds " + value + ", which is beyond the range of " + type.dtype());
        }
        return value;
    }

    private InvalidInputException bad(String fault) {
        return new InvalidInputException("column '" + type.name() + "' " + fault);
    }

    private static boolean converts(DataType element, DType target) {
        if (target == DType.BOOL) {
            return element.equals(DataTypes.BooleanType);
        }
        return target.isFloat() ? element instanceof NumericType : INTEGERS.contains(element);
    }

    private static long count(long[] lengths) {
        return Arrays.stream(lengths).reduce(1, Math::multiplyExact);
    }
}
