package dev.weft.spark.internal;

import dev.weft.AbstractTensor;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Tensor;
import dev.weft.array.DType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Makes a mean over rows of a loss that is none: one that mixes means over different things, or weights classes. A first pass
 * adds up what each mean over labels divides by. In the second, a run divides by its rows' share of that total instead of by its own
 * count, so that all runs may be weighted by their rows.
 */
final class Divisors {
    /** What the first pass calls the number of rows of a run. */
    static final String ROWS = "rows";

    private Divisors() {}

    /** Returns those that need a first pass, by name. A plain count of labels does not, as it can weight the runs itself. */
    static Map<String, Tensor> of(AbstractTensor<?> loss) {
        Map<String, Tensor> divisors = new LinkedHashMap<>();
        if (Losses.labelsCounted(loss)
                .filter(count -> count.dtype() == DType.I64)
                .isEmpty()) {
            Losses.divisors(loss).forEach(divisor -> divisors.put("divisor " + divisors.size(), divisor.untyped()));
        }
        return divisors;
    }

    /** Returns a graph with the same inputs that computes only some outputs. */
    static Graph only(Set<String> outputs, Graph whole) {
        Graph part = new Graph();
        whole.inputs().forEach((name, input) -> part.input(name, input.dtype(), input.shape()));
        part.call(whole, part.inputs()).forEach((name, output) -> {
            if (outputs.contains(name)) {
                part.output(name, output);
            }
        });
        return part;
    }
}
