package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A numeric graph, and what the host keeps at its edge: text, and the names of classes and columns.
 *
 * <p>Inside a graph a text is an {@code i64} code, and equal texts have equal codes. That is all that moving, comparing
 * and looking up need. Whatever reads characters is a step on the host.
 *
 * @param numeric gives the outputs. It takes the inputs, and then the results of every step.
 * @param vocabulary the texts that the model knows, by their codes. A run gives further codes to those that it meets.
 * @param textInputs the inputs that are text, each with the text that stands for a missing value
 * @param classLabels for an output with a column for each class, their labels
 * @param columnNames for an input that is a matrix, the names of its columns
 * @param tabular whether the model was made for tables, in which NaN stands for a missing number
 */
public record HostedGraph(
        GraphSource numeric,
        List<HostStep> steps,
        List<String> vocabulary,
        Map<String, String> textInputs,
        Set<String> textOutputs,
        Map<String, NdArray> classLabels,
        Map<String, List<String>> columnNames,
        boolean tabular)
        implements GraphSource {
    /** Sorted, so that a file's bytes do not depend on how the graph was made. */
    public HostedGraph {
        steps = List.copyOf(steps);
        vocabulary = List.copyOf(vocabulary);
        textInputs = Collections.unmodifiableMap(new TreeMap<>(textInputs));
        textOutputs = Collections.unmodifiableSet(new TreeSet<>(textOutputs));
        classLabels = Collections.unmodifiableMap(new TreeMap<>(classLabels));
        columnNames = Collections.unmodifiableMap(new TreeMap<>(columnNames));
    }

    public HostedGraph withNumeric(GraphSource other) {
        return new HostedGraph(other, steps, vocabulary, textInputs, textOutputs, classLabels, columnNames, tabular);
    }

    /** Tells whether a run needs the host. If not, the numeric graph is the whole computation. */
    public boolean needsHost() {
        return !steps.isEmpty() || !textInputs.isEmpty() || !textOutputs.isEmpty();
    }

    /** Returns the inputs that a run gives. One that is text has the type of its codes. */
    @Override
    public Map<String, TensorType> inputTypes() {
        Map<String, TensorType> types = new LinkedHashMap<>(numeric.inputTypes());
        steps.forEach(step -> step.results().forEach(types::remove));
        return types;
    }
}
