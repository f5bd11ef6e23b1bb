package dev.weft.spark.internal;

import dev.weft.TensorSpec;
import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What a graph takes from one row and gives for it.
 *
 * @param mostRows 1 for a graph whose first axis is fixed at 1, and otherwise no limit
 */
public record RowSignature(List<RowType> inputs, List<RowType> outputs, int mostRows) implements Serializable {
    /** Refuses a graph that no row could satisfy, which would otherwise show as every row being bad. */
    static RowSignature of(
            Collection<TensorSpec> inputs, Collection<TensorSpec> outputs, Set<String> unboundDimensions) {
        if (inputs.isEmpty()) {
            throw new InvalidInputException("the graph has no input to read from a column");
        }
        boolean singleRows =
                inputs.stream().map(TensorSpec::shape).anyMatch(shape -> shape.length > 0 && shape[0] == 1);
        inputs.forEach(input -> requireRows("input", input, singleRows));
        outputs.forEach(output -> requireRows("output", output, singleRows));
        if (!unboundDimensions.isEmpty()) {
            throw new InvalidInputException(
                    "no input decides the dimensions " + unboundDimensions + ". Give them fixed lengths.");
        }
        return new RowSignature(
                inputs.stream().map(RowType::of).toList(),
                outputs.stream().map(RowType::of).toList(),
                singleRows ? 1 : Integer.MAX_VALUE);
    }

    /** Returns this signature with one input read from these columns. */
    public RowSignature withColumns(String input, List<String> columns) {
        RowType type = inputs.stream()
                .filter(candidate -> candidate.name().equals(input))
                .findAny()
                .orElseThrow(() -> new InvalidInputException("columns: the graph has no input '" + input + "', only "
                        + inputs.stream().map(RowType::name).toList()));
        long values = type.isFixed() ? RowType.count(type.lengths()) : type.rank() == 1 ? columns.size() : 1;
        if (columns.isEmpty() || (columns.size() > 1 && columns.size() != values)) {
            throw new InvalidInputException("columns: input '" + input + "' takes " + type + " for each row, which "
                    + columns.size() + " columns cannot fill");
        }
        return withInputs(each -> each == type ? type.withColumns(columns) : each);
    }

    public RowSignature withNullsMissing(boolean missing) {
        return withInputs(input -> input.withNullsMissing(missing));
    }

    private RowSignature withInputs(UnaryOperator<RowType> change) {
        return new RowSignature(inputs.stream().map(change).toList(), outputs, mostRows);
    }

    private static void requireRows(String role, TensorSpec spec, boolean singleRows) {
        long[] shape = spec.shape();
        if (shape.length == 0 || !(shape[0] == RowType.ANY || (singleRows && shape[0] == 1))) {
            throw new InvalidInputException(role + " '" + spec.name() + "' has the shape " + spec.dimensions()
                    + ", but its first axis must count rows: a dynamic dimension, or 1 in every input and output."
                    + " Use Graph.call to give constants for other inputs and to leave out other outputs.");
        }
    }
}
