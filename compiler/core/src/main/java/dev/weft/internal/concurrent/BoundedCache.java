package dev.weft.internal.concurrent;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A thread-safe map that keeps its most recently used entries. Values are computed outside its lock. */
public final class BoundedCache<K, V> {
    private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final int capacity;
    private final Consumer<V> onRemoval;

    /** Creates a cache that hands each value that it drops to {@code onRemoval}. */
    public BoundedCache(int capacity, Consumer<V> onRemoval) {
        this.capacity = capacity;
        this.onRemoval = onRemoval;
    }

    /** Returns the key's value. Threads that miss at once may each compute it; all get the first to be stored. */
    public V get(K key, Function<K, V> compute) {
        V known = find(key);
        return known != null ? known : store(key, compute.apply(key));
    }

    private synchronized @Nullable V find(K key) {
        return entries.get(key);
    }

    /** Returns the value of any key that passes the test. */
    public synchronized @Nullable V search(Predicate<K> test) {
        return entries.keySet().stream()
                .filter(test)
                .findFirst()
                .map(entries::get)
                .orElse(null);
    }

    public synchronized List<V> values() {
        return List.copyOf(entries.values());
    }

    private synchronized V store(K key, V value) {
        V earlier = entries.putIfAbsent(key, value);
        if (earlier != null) {
            onRemoval.accept(value);
            return earlier;
        }
        if (entries.size() > capacity) {
            Iterator<V> eldestFirst = entries.values().iterator();
            V eldest = eldestFirst.next();
            eldestFirst.remove();
            onRemoval.accept(eldest);
        }
        return value;
    }

    /** Drops the least recently used entries until the rest weigh no more than the limit, or one is left. */
    public synchronized void trim(ToLongFunction<V> weigher, long limit) {
        long total = entries.values().stream().mapToLong(weigher).sum();
        Iterator<V> eldestFirst = entries.values().iterator();
        while (total > limit && entries.size() > 1) {
            V eldest = eldestFirst.next();
            total -= weigher.applyAsLong(eldest);
            eldestFirst.remove();
            onRemoval.accept(eldest);
        }
    }

    /** Drops the values that pass the test. */
    public synchronized void drop(Predicate<V> test) {
        List<V> dropped = entries.values().stream().filter(test).toList();
        entries.values().removeAll(dropped);
        dropped.forEach(onRemoval);
    }

    /** Drops every entry. It allocates nothing if there is none. */
    public synchronized void clear() {
        if (entries.isEmpty()) {
            return;
        }
        List<V> removed = List.copyOf(entries.values());
        entries.clear();
        removed.forEach(onRemoval);
    }
}
