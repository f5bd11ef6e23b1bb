package dev.weft.internal.collect;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Loops over the short lists of operands and axes that every node has. A compilation walks some 50,000 of them before the JIT has
 * started, and setting up a stream for one then takes many times as long as the walk.
 */
public final class Lists {
    private Lists() {}

    @SuppressWarnings("unchecked") // The array holds only results.
    public static <T, R> List<R> map(List<T> items, Function<? super T, ? extends R> function) {
        Object[] results = new Object[items.size()];
        for (int i = 0; i < results.length; i++) {
            results[i] = function.apply(items.get(i));
        }
        return (List<R>) List.of(results);
    }

    public static <T> List<T> filter(List<T> items, Predicate<? super T> test) {
        List<T> kept = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            if (test.test(items.get(i))) {
                kept.add(items.get(i));
            }
        }
        return List.copyOf(kept);
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }

    /** Keeps the first of equal items. */
    public static <T> List<T> distinct(List<T> items) {
        boolean plainlyDistinct =
                items.size() < 2 || (items.size() == 2 && !items.get(0).equals(items.get(1)));
        return List.copyOf(plainlyDistinct ? items : new LinkedHashSet<>(items));
    }

    public static <T> boolean any(List<T> items, Predicate<? super T> test) {
        for (int i = 0; i < items.size(); i++) {
            if (test.test(items.get(i))) {
                return true;
            }
        }
        return false;
    }

    public static <T> boolean all(List<T> items, Predicate<? super T> test) {
        for (int i = 0; i < items.size(); i++) {
            if (!test.test(items.get(i))) {
                return false;
            }
        }
        return true;
    }
}
