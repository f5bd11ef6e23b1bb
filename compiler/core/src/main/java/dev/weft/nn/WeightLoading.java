package dev.weft.nn;

import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.SafetensorsWeights;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Matches a checkpoint's values to a layer's weights, and changes nothing until all that can fail has passed. */
final class WeightLoading {
    private final Map<String, Parameter> weights;
    private final Map<String, NdArray> values;
    /** The name of the value that each weight takes. */
    private final Map<Parameter, String> sources = new LinkedHashMap<>();

    private final LoadReport report;

    WeightLoading(Map<String, Parameter> weights, Map<String, NdArray> values) {
        this.weights = weights;
        this.values = values;
        List<String> unexpected = new ArrayList<>();
        List<String> misshapen = new ArrayList<>();
        new TreeMap<>(values).forEach((name, value) -> {
            Parameter weight = weights.get(name);
            if (weight == null) {
                unexpected.add(name);
            } else if (!Arrays.equals(weight.shape(), value.shape())) {
                misshapen.add(name);
            } else {
                match(name, weight, value);
            }
        });
        List<String> missing = weights.keySet().stream()
                .filter(name -> !values.containsKey(name) && !sources.containsKey(weights.get(name)))
                .sorted()
                .toList();
        this.report = new LoadReport(missing, List.copyOf(unexpected), List.copyOf(misshapen));
    }

    /** Reads the values that are wanted. Any other stays in its file, and an empty array stands for it. */
    static Map<String, NdArray> read(Path checkpoint, UnaryOperator<String> rename, Set<String> wanted)
            throws IOException {
        SafetensorsWeights files = SafetensorsWeights.open(checkpoint);
        Map<String, NdArray> values = new HashMap<>();
        for (String stored : files.names()) {
            // Of weights that are tied, a file may hold one, and map the names of the others to it.
            Stream<String> aliases = files.metadata().keySet().stream()
                    .filter(alias -> stored.equals(files.metadata().get(alias))
                            && !files.names().contains(alias));
            List<String> names = Stream.concat(Stream.of(stored), aliases)
                    .map(rename)
                    .filter(wanted::contains)
                    .toList();
            NdArray value = names.isEmpty() ? NdArray.zeros(DType.F32, 0) : files.read(stored);
            for (String name : names.isEmpty() ? List.of(rename.apply(stored)) : names) {
                if (values.put(name, value) != null && wanted.contains(name)) {
                    throw new InvalidInputException(checkpoint + ": two weights are renamed to '" + name + "'");
                }
            }
        }
        return values;
    }

    void whole() {
        if (!report.missing().isEmpty() || !report.unexpected().isEmpty()) {
            throw new InvalidInputException(unmatched() + " To take those that fit, use loadPart.");
        }
        if (!report.misshapen().isEmpty()) {
            throw misfit(report.misshapen().get(0));
        }
        set();
    }

    LoadReport part() {
        if (sources.isEmpty()) {
            throw new InvalidInputException(unmatched() + " Not one fits: rename them, or load a part of the model.");
        }
        set();
        return report;
    }

    private void match(String name, Parameter weight, NdArray value) {
        if (value.dtype() != weight.dtype()
                && !(value.dtype().isHalf() && weight.dtype().isFloat())) {
            throw misfit(name);
        }
        String other = sources.putIfAbsent(weight, name);
        if (other != null && !value(other).cast(weight.dtype()).equals(value.cast(weight.dtype()))) {
            throw new InvalidInputException("'" + other + "' and '" + name + "' are one weight in this model, but their"
                    + " values differ. Leave one out, or give each a parameter of its own.");
        }
    }

    /** States change at one moment, so that no run sees a part of them. */
    private void set() {
        Map<String, State<Tensor>> states = new HashMap<>();
        Map<String, NdArray> widened = new HashMap<>();
        sources.forEach((weight, name) -> {
            if (weight.isState()) {
                states.put(name, weight.state());
                widened.put(name, value(name).cast(weight.dtype()));
            } else {
                weight.set(value(name));
            }
        });
        State.setAll(states, widened);
    }

    private NdArray value(String name) {
        return Objects.requireNonNull(values.get(name));
    }

    private String unmatched() {
        return "the values do not fit the states. Missing: " + LoadReport.some(report.missing()) + ". Unexpected: "
                + LoadReport.some(report.unexpected()) + ".";
    }

    private InvalidInputException misfit(String name) {
        Parameter weight = Objects.requireNonNull(weights.get(name));
        return new InvalidInputException(
                "state '" + name + "' holds " + weight.dtype() + Arrays.toString(weight.shape()) + ", not "
                        + value(name).dtype() + Arrays.toString(value(name).shape()));
    }
}
