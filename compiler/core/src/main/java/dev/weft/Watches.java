package dev.weft;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.collect.NamedOutputs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The listeners of a program's watched tensors. Those are outputs under names of their own, which the caller never sees. */
record Watches(List<Consumer<NdArray>> listeners) {
    static final Watches NONE = new Watches(List.of());

    /** Returns the name of the output for the listener at a position. */
    static String output(int position) {
        return "weft.watch." + position;
    }

    Watches with(Consumer<NdArray> listener) {
        return new Watches(Lists.concat(listeners, List.of(listener)));
    }

    boolean isEmpty() {
        return listeners.isEmpty();
    }

    /** Returns the outputs that the graph declared. */
    <V> Map<String, V> hide(Map<String, V> outputs) {
        if (isEmpty()) {
            return outputs;
        }
        Map<String, V> declared = new NamedOutputs<>(outputs);
        for (int i = 0; i < listeners.size(); i++) {
            declared.remove(output(i));
        }
        return declared;
    }

    /** Gives each listener its value, and returns the other results. */
    Map<String, NdArray> deliver(Map<String, NdArray> results) {
        for (int i = 0; i < listeners.size(); i++) {
            listeners.get(i).accept(Objects.requireNonNull(results.get(output(i))));
        }
        return hide(results);
    }

    /** Returns the caller's arrays, and from a set of new ones those that the listeners will get. */
    Map<String, NdArray> complete(Map<String, NdArray> outputs, Map<String, NdArray> fresh) {
        Map<String, NdArray> all = new HashMap<>(fresh);
        all.keySet().removeAll(hide(fresh).keySet());
        all.putAll(outputs);
        return all;
    }
}
