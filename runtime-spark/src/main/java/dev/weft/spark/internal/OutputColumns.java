package dev.weft.spark.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.lang.reflect.Array;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.unsafe.types.UTF8String;

/** Turns an output into the values of a column. */
final class OutputColumns {
    private OutputColumns() {}

    /** Returns the column's type: an array for each axis, of an element type that holds every value exactly. */
    static DataType sparkType(RowType type) {
        DataType result = elementType(type);
        for (int axis = 0; axis < type.rank(); axis++) {
            result = DataTypes.createArrayType(result, false);
        }
        return result;
    }

    static Metadata metadata(RowType type) {
        return type.classLabels().isEmpty()
                ? Metadata.empty()
                : new MetadataBuilder()
                        .putStringArray("class_labels", type.classLabels().toArray(String[]::new))
                        .build();
    }

    /** Returns a value for each position of the first axis. They are in Spark's own format. */
    static Object[] split(NdArray output) {
        return nest(elements(output), output.shape(), 0, 0, (int) output.size());
    }

    private static Object[] nest(Object elements, long[] shape, int axis, int start, int count) {
        Object[] parts = new Object[(int) shape[axis]];
        int each = parts.length == 0 ? 0 : count / parts.length;
        Arrays.setAll(parts, i -> switch (shape.length - 1 - axis) {
            case 0 -> Array.get(elements, start + i);
            case 1 -> ArrayData.toArrayData(copyOfRange(elements, start + i * each, each));
            default -> ArrayData.toArrayData(nest(elements, shape, axis + 1, start + i * each, each));
        });
        return parts;
    }

    private static Object copyOfRange(Object elements, int start, int length) {
        Object copy = Array.newInstance(elements.getClass().getComponentType(), length);
        System.arraycopy(elements, start, copy, 0, length);
        return copy;
    }

    static DataType elementType(RowType type) {
        DType dtype = type.dtype();
        if (dtype == null) {
            return DataTypes.StringType;
        }
        return switch (dtype) {
            case BOOL -> DataTypes.BooleanType;
            case I8, I16, I32, U8, U16 -> DataTypes.IntegerType;
            case I64, U32 -> DataTypes.LongType;
            case F16, BF16, F32 -> DataTypes.FloatType;
            case F64 -> DataTypes.DoubleType;
            case U64, C64, C128 -> throw new IllegalArgumentException("Spark has no type for " + dtype);
        };
    }

    private static Object elements(NdArray output) {
        if (output.isText()) {
            return Arrays.stream(output.toStringArray())
                    .map(UTF8String::fromString)
                    .toArray();
        }
        return switch (output.dtype()) {
            case I8, I16, U8, U16 -> output.toIntArray();
            case U32 -> output.toLongArray();
            case F16, BF16 -> output.toFloatArray();
            default -> output.data();
        };
    }
}
