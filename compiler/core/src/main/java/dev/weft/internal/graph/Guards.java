package dev.weft.internal.graph;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Guard.Relation;
import dev.weft.internal.size.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The facts about sizes that a graph relies on. A false one throws at once, and an unknown one is kept. */
public final class Guards {
    private record Fact(Size left, Relation relation, Size right) {}

    private final Map<Fact, Guard> open;
    private final Supplier<Origin> origin;

    Guards(Supplier<Origin> origin) {
        this(new LinkedHashMap<>(), origin);
    }

    private Guards(Map<Fact, Guard> open, Supplier<Origin> origin) {
        this.open = open;
        this.origin = origin;
    }

    public void requireEqual(Size left, Size right, Supplier<String> context) {
        if (left.differsFrom(right)) {
            throw new InvalidInputException(context.get());
        }
        if (!left.equals(right) && !open.containsKey(new Fact(right, Relation.EQUAL, left))) {
            keep(new Fact(left, Relation.EQUAL, right), context);
        }
    }

    public void requireAtMost(Size left, Size right, Supplier<String> context) {
        if (left.isAtMost(right)) {
            return;
        }
        if (right.plus(1).isAtMost(left)) {
            throw new InvalidInputException(context.get());
        }
        keep(new Fact(left, Relation.AT_MOST, right), context);
    }

    public void requireOneOrEqual(Size left, Size right, Supplier<String> context) {
        if (left.differsFrom(Size.ONE) || right.is(1)) {
            requireEqual(left, right, context);
        } else if (!left.is(1) && !left.equals(right)) {
            keep(new Fact(left, Relation.ONE_OR_EQUAL, right), context);
        }
    }

    /** As {@link #requireEqual}, for a {@linkplain Guard#isGuess guess} at a size from data. */
    public void guess(Size size, Size value, String context) {
        open.putIfAbsent(
                new Fact(size, Relation.EQUAL, value),
                new Guard(size, Relation.EQUAL, value, context, true, Origin.UNKNOWN));
    }

    /** Has every run fail that reaches the body under way. */
    public void fail(String message) {
        keep(new Fact(Size.ONE, Relation.EQUAL, Size.ZERO), () -> message);
    }

    /** Takes over a guard from another graph or a file. */
    public void require(Guard guard) {
        Guards asRequired = new Guards(open, guard::origin);
        if (guard.neverHolds()) {
            asRequired.fail(guard.context());
            return;
        }
        if (guard.isGuess()) {
            guess(guard.left(), guard.right(), guard.context());
            return;
        }
        switch (guard.relation()) {
            case EQUAL -> asRequired.requireEqual(guard.left(), guard.right(), guard::context);
            case AT_MOST -> asRequired.requireAtMost(guard.left(), guard.right(), guard::context);
            case ONE_OR_EQUAL -> asRequired.requireOneOrEqual(guard.left(), guard.right(), guard::context);
        }
    }

    public int count() {
        return open.size();
    }

    /** Puts the name of a place before the messages of the guards that came after so many. */
    public void locateAfter(int earlier, String place) {
        open.entrySet().stream().skip(earlier).forEach(entry -> {
            Guard guard = entry.getValue();
            entry.setValue(new Guard(
                    guard.left(),
                    guard.relation(),
                    guard.right(),
                    place + ": " + guard.context(),
                    guard.isGuess(),
                    Origin.UNKNOWN));
        });
    }

    /** Returns the facts left to check at run time, in the order in which they were required. */
    public List<Guard> toList() {
        return List.copyOf(open.values());
    }

    boolean include(Guards others) {
        return open.keySet().containsAll(others.open.keySet());
    }

    private void keep(Fact fact, Supplier<String> context) {
        open.computeIfAbsent(
                fact, key -> new Guard(key.left(), key.relation(), key.right(), context.get(), false, origin.get()));
    }
}
