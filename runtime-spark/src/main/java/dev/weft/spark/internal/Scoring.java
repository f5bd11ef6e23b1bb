package dev.weft.spark.internal;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * How one dataset is scored: all that a task needs but the program.
 *
 * @param schema that of the result
 */
public record Scoring(RowSignature signature, RowReader reader, StructType schema, int batchSize, boolean keepsBadRows)
        implements Serializable {
    /** Refuses a graph whose scores would depend on which executor ran which rows, or how often. */
    public static RowSignature signatureOf(Graph graph) {
        if (graph.outputNames().isEmpty()) {
            throw new InvalidInputException("the graph has no output to make a column of. Declare one with output().");
        }
        if (!graph.isPure()) {
            throw new InvalidInputException("a graph that assigns state or draws random numbers cannot score a dataset,"
                    + " as Spark may split and repeat the work at will. Record the model with Mode.EVALUATION.");
        }
        return RowSignature.of(graph.inputSpecs().values(), graph.outputSpecs().values(), graph.unboundDimensions());
    }

    public static Scoring of(RowSignature signature, StructType given, int batchSize, @Nullable String reasonColumn) {
        RowReader reader = RowReader.of(signature, given);
        boolean keepsBadRows = reasonColumn != null;
        StructType schema = given;
        for (RowType output : signature.outputs()) {
            schema = append(
                    schema,
                    output.name(),
                    OutputColumns.sparkType(output),
                    keepsBadRows,
                    OutputColumns.metadata(output));
        }
        if (reasonColumn != null) {
            schema = append(schema, reasonColumn, DataTypes.StringType, true, Metadata.empty());
        }
        return new Scoring(signature, reader, schema, Math.min(batchSize, signature.mostRows()), keepsBadRows);
    }

    public Iterator<InternalRow> apply(Program program, Iterator<InternalRow> partition) {
        return new ScoredRows(this, program, partition);
    }

    /** Spark ignores case by default, so names that differ only in that would be ambiguous. */
    private static StructType append(
            StructType schema, String name, DataType type, boolean nullable, Metadata metadata) {
        if (Arrays.stream(schema.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
            throw new InvalidInputException(
                    "scoring adds the column '" + name + "', but that name is taken. Drop or rename the other column.");
        }
        return schema.add(name, type, nullable, metadata);
    }
}
