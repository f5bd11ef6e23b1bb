package dev.weft.spark.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A column of the dataset that holds an input or a part of one, and converts its elements.
 *
 * @param depth how deeply its arrays nest
 */
record SourceColumn(String name, int position, DataType elementType, int depth) implements Serializable {
    private static final Set<DataType> INTEGERS =
            Set.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

    static SourceColumn at(int position, StructType schema) {
        DataType element = schema.fields()[position].dataType();
        int depth = 0;
        for (; element instanceof ArrayType array; depth++) {
            element = array.elementType();
        }
        return new SourceColumn(schema.fields()[position].name(), position, element, depth);
    }

    /** Tells whether the elements convert to a type, where null stands for text. */
    boolean convertsTo(@Nullable DType target) {
        if (target == null) {
            return elementType instanceof StringType;
        }
        if (target == DType.BOOL || elementType.equals(DataTypes.BooleanType)) {
            return elementType.equals(DataTypes.BooleanType);
        }
        return target.isFloat() ? elementType instanceof NumericType : INTEGERS.contains(elementType);
    }

    /** Returns the element that a row or an array holds at an index. */
    @Nullable
    Object element(SpecializedGetters holder, int index) {
        return holder.isNullAt(index) ? null : holder.get(index, elementType);
    }

    /** Stores an element. Null is a missing value, which only text and floats can hold. */
    void store(NdArray array, int index, @Nullable Object element) {
        Object data = array.data();
        if (array.isText()) {
            ((String[]) data)[index] = element == null ? null : element.toString();
            return;
        }
        Object value = element instanceof Boolean truth ? (Object) (truth ? 1 : 0) : element;
        Number number = value instanceof Decimal decimal
                ? (Number) decimal.toDouble()
                : value == null ? (Number) Double.NaN : (Number) value;
        DType dtype = array.dtype();
        switch (dtype) {
            case BOOL -> ((boolean[]) data)[index] = number.intValue() != 0;
            case I8, U8 -> ((byte[]) data)[index] = (byte) whole(number, dtype);
            case I16, U16 -> ((short[]) data)[index] = (short) whole(number, dtype);
            case I32, U32 -> ((int[]) data)[index] = (int) whole(number, dtype);
            case I64 -> ((long[]) data)[index] = whole(number, dtype);
            case F32 -> ((float[]) data)[index] = (float) number.doubleValue();
            case F64 -> ((double[]) data)[index] = number.doubleValue();
            default ->
                System.arraycopy(NdArray.scalar(dtype, number.doubleValue()).data(), 0, data, index, 1);
        }
    }

    InvalidInputException bad(String fault) {
        return new InvalidInputException("column '" + name + "' " + fault);
    }

    private long whole(Number number, DType dtype) {
        long value = number.longValue();
        int spare = Long.SIZE - dtype.bits();
        long stored = dtype.isUnsigned() ? (value << spare) >>> spare : (value << spare) >> spare;
        if (stored != value) {
            throw bad("holds " + value + ", which is beyond the range of " + dtype);
        }
        return value;
    }
}
