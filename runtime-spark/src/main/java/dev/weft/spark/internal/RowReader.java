package dev.weft.spark.internal;

import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Reads a graph's inputs from the rows of one schema. */
public record RowReader(List<InputColumn> columns) implements Serializable {
    public static RowReader of(RowSignature signature, StructType schema) {
        ColumnChoice choice = new ColumnChoice(schema);
        return new RowReader(signature.inputs().stream()
                .map(type -> InputColumn.find(type, schema, choice))
                .toList());
    }

    /** Throws {@link InvalidInputException} for a bad row. */
    Example read(InternalRow row) {
        return new Example(columns.stream().map(column -> column.read(row)).toList());
    }

    /** Returns the failure of a job that met a bad row at this position of the task's partition. */
    static InvalidInputException failure(long position, InvalidInputException fault, String advice) {
        return new InvalidInputException(
                "row " + position + " of partition " + TaskContext.getPartitionId() + ": " + fault.getMessage() + ". "
                        + advice,
                fault);
    }
}
