package dev.weft.internal.size;

import dev.weft.error.BadRequestException;
import dev.weft.internal.origin.Origin;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * A fact about sizes that could not be proved when it was recorded, and is checked when sizes are bound.
 *
 * @param context what the failure means, such as {@code "add: shapes differ: [n] and [m]"}
 * @param isGuess whether the graph's template could also make a graph for another value of the left side. Files leave this out.
 */
public record Guard(Size left, Relation relation, Size right, String context, boolean isGuess, Origin origin) {
    /** How the left side must compare with the right. */
    public enum Relation {
        EQUAL,
        AT_MOST,
        /** The left side broadcasts to the right. */
        ONE_OR_EQUAL
    }

    public Guard(Size left, Relation relation, Size right, String context) {
        this(left, relation, right, context, false, Origin.UNKNOWN);
    }

    /** Returns a guard that fails every run which reaches it. */
    public static Guard never(String message) {
        return new Guard(Size.ONE, Relation.EQUAL, Size.ZERO, message);
    }

    public boolean neverHolds() {
        return left.is(1) && relation == Relation.EQUAL && right.is(0);
    }

    /** Returns the names of the dynamic dimensions on both sides, sorted. */
    public Set<String> symbols() {
        Set<String> names = new TreeSet<>(left.symbols());
        names.addAll(right.symbols());
        return names;
    }

    public boolean holds(ToLongFunction<String> bindings) {
        long a = left.evaluate(bindings);
        long b = right.evaluate(bindings);
        return switch (relation) {
            case EQUAL -> a == b;
            case AT_MOST -> a <= b;
            case ONE_OR_EQUAL -> a == 1 || a == b;
        };
    }

    /** Throws unless the fact holds under the binding. */
    public void check(ToLongFunction<String> bindings) {
        if (!holds(bindings)) {
            throw new BadRequestException(complaint(bindings));
        }
    }

    /** Says what is wrong with a binding under which the fact does not hold. */
    public String complaint(ToLongFunction<String> bindings) {
        return origin.locate(
                neverHolds() || isGuess
                        ? context
                        : context + " (needs " + this + ", but "
                                + symbols().stream()
                                        .map(name -> name + " is " + bindings.applyAsLong(name))
                                        .collect(Collectors.joining(" and "))
                                + ")");
    }

    @Override
    public String toString() {
        return switch (relation) {
            case EQUAL -> left + " == " + right;
            case AT_MOST -> left + " <= " + right;
            case ONE_OR_EQUAL -> left + " == 1 or " + right;
        };
    }
}
