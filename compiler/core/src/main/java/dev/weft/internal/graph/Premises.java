package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import dev.weft.internal.size.Guard;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What a graph takes for granted about a run: the types of its inputs, the values of some, and its guards. */
public final class Premises {
    private final Map<String, TensorType> types;
    private final Map<String, NdArray> values;
    private final List<Guard> guards;
    private final String[] names;

    /** The inputs' shapes when the premises last held, so that a run like the one before evaluates no guard. */
    private volatile long @Nullable [][] lastShapes;

    /** Takes a graph, and the values that it has in place of inputs. */
    public Premises(IrGraph graph, Map<String, NdArray> values) {
        this.types = graph.inputTypes();
        this.values = Map.copyOf(values);
        this.guards = graph.guardsAtStart();
        this.names = types.keySet().toArray(String[]::new);
    }

    /** Tells whether the graph is known to serve these inputs, element types aside. */
    public boolean hold(Map<String, NdArray> inputs) {
        if (inputs.size() != names.length
                || !(values.isEmpty() || inputs.entrySet().containsAll(values.entrySet()))) {
            return false;
        }
        long[][] last = lastShapes;
        return (last != null && haveShapes(inputs, last)) || admit(inputs);
    }

    private boolean haveShapes(Map<String, NdArray> inputs, long[][] shapes) {
        for (int i = 0; i < names.length; i++) {
            NdArray array = inputs.getOrDefault(names[i], null);
            if (array == null || array.rank() != shapes[i].length) {
                return false;
            }
            for (int axis = 0; axis < array.rank(); axis++) {
                if (array.dim(axis) != shapes[i][axis]) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean admit(Map<String, NdArray> inputs) {
        Map<String, Long> dimensions = new HashMap<>();
        types.forEach((name, type) -> {
            NdArray array = inputs.getOrDefault(name, null);
            for (int axis = 0; array != null && axis < Math.min(type.rank(), array.rank()); axis++) {
                long length = array.dim(axis);
                type.shape().get(axis).asSymbol().ifPresent(symbol -> dimensions.putIfAbsent(symbol, length));
            }
        });
        Set<String> unbound = new HashSet<>();
        ToLongFunction<String> sizes = name -> dimensions.computeIfAbsent(name, missing -> {
            unbound.add(missing);
            return 0L;
        });
        long[][] shapes =
                types.values().stream().map(type -> type.evaluate(sizes)).toArray(long[][]::new);
        boolean admitted = haveShapes(inputs, shapes)
                && guards.stream().allMatch(guard -> guard.holds(sizes))
                && unbound.isEmpty();
        if (admitted) {
            lastShapes = shapes;
        }
        return admitted;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Premises that
                && types.equals(that.types)
                && values.equals(that.values)
                && guards.equals(that.guards);
    }

    @Override
    public int hashCode() {
        return Objects.hash(types, values, guards);
    }
}
