package dev.weft.internal.collect;

import dev.weft.error.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Outputs by name, in order. Asking for a name that is not there is an error, since a null would fail later and say less.
 * {@code containsKey} and {@code getOrDefault} are as in any map.
 */
public final class NamedOutputs<V> extends LinkedHashMap<String, V> {
    private static final long serialVersionUID = 1L;

    public NamedOutputs() {}

    public NamedOutputs(Map<String, V> outputs) {
        super(outputs);
    }

    @Override
    public V get(Object name) {
        V value = super.get(name);
        if (value == null) {
            throw new InvalidInputException("there is no output '" + name + "'. The outputs are " + keySet() + ".");
        }
        return value;
    }
}
