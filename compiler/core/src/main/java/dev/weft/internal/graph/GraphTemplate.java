package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A graph whose shapes or axes depend on the values of some small inputs, or whose form depends on its sizes. */
public non-sealed interface GraphTemplate extends GraphSource {
    /** Returns every input that a run must give, in order, the deciding ones included. */
    @Override
    Map<String, TensorType> inputTypes();

    /** Returns the outputs' names, in order. Their types are known only after specialising. */
    List<String> outputNames();

    /** Returns the names of the inputs whose values decide a shape or an axis. */
    Set<String> decidingInputs();

    /**
     * Returns the graph for these values of the deciding inputs. It still declares every input as the template does.
     *
     * @param dimensions the sizes of the dynamic dimensions, where known. The graph's guards hold whatever it assumes
     *     of them, so it also serves any other sizes that pass its guards.
     */
    IrGraph specialise(Map<String, NdArray> values, Map<String, Long> dimensions);

    /** Returns the inputs that have a value of their own, which a run may replace. */
    default Map<String, TensorType> optionalInputTypes() {
        return Map.of();
    }

    /**
     * Returns the template that declares its inputs as a run gives them: with the optional ones among them, and with
     * separate dimensions where one name meets several lengths. Whatever else is amiss is left for the run to report.
     */
    default GraphTemplate accepting(Map<String, NdArray> inputs) {
        return this;
    }

    /** Returns the template that takes these values for sizes from data, where it would otherwise have to guess them. */
    default GraphTemplate knowing(Map<Size, Long> learnt) {
        return this;
    }

    /**
     * Returns the graph to inline into another, whose sizes no run has bound yet. The call checks the shapes later.
     *
     * @param values the values of those arguments that are constants, as the deciding inputs must be
     */
    default IrGraph specialiseForCall(Map<String, TensorType> arguments, Map<String, NdArray> values) {
        Map<String, Long> dimensions = new HashMap<>();
        inputTypes().forEach((name, type) -> {
            List<Size> given = Objects.requireNonNull(arguments.get(name)).shape();
            for (int axis = 0; axis < Math.min(type.rank(), given.size()); axis++) {
                Size length = given.get(axis);
                if (length.isConstant()) {
                    type.shape().get(axis).asSymbol().ifPresent(symbol -> dimensions.put(symbol, length.constant()));
                }
            }
        });
        return specialise(values, dimensions);
    }
}
