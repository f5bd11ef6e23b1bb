package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A graph whose shapes or axes depend on the values of some small inputs, or whose form depends on its sizes. */
public non-sealed interface GraphTemplate extends GraphSource {
    /** Returns every input, in order, the deciding ones included. */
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
}
