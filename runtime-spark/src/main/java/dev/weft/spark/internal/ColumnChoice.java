package dev.weft.spark.internal;

import dev.weft.error.InvalidInputException;
import dev.weft.io.ColumnLookup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/** Finds the columns of one schema that a graph's inputs name. */
final class ColumnChoice {
    private final StructType schema;
    private final ColumnLookup lookup;

    /** The name under which each column has been taken. */
    private final Map<Integer, String> taken = new HashMap<>();

    ColumnChoice(StructType schema) {
        this.schema = schema;
        this.lookup = new ColumnLookup(List.of(schema.fieldNames()));
    }

    /** Names that differ only in case or punctuation must not share a column, which would hide that the other is missing. */
    SourceColumn take(String name, String input) {
        int position = lookup.find(name)
                .orElseThrow(() -> new InvalidInputException("input '" + input + "' needs one column named '" + name
                        + "', but the columns are " + List.of(schema.fieldNames())
                        + ". Name its columns with SparkScorer.columns, or use withColumnRenamed."));
        SourceColumn column = SourceColumn.at(position, schema);
        String first = taken.computeIfAbsent(position, any -> name);
        if (!first.equals(name)) {
            throw column.bad("fits both '" + first + "' and '" + name + "'. Give each a column of its exact name.");
        }
        return column;
    }
}
