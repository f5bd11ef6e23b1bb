package dev.weft.text.internal.schema;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A rule of a grammar of bytes. Rules may form cycles, and do not change once {@link #measure} has run. */
public final class ByteRule {
    /** The length of a rule that matches nothing. Sums stop here. */
    static final long IMPOSSIBLE = 1L << 31;

    static final int UNBOUNDED = Integer.MAX_VALUE;
    static final ByteRule EMPTY = series();
    static final ByteRule NOTHING = choice();

    private static final List<ByteRule> SINGLE_BYTES =
            IntStream.range(0, 256).mapToObj(value -> range(value, value)).toList();

    enum RuleKind {
        BYTE,
        SERIES,
        CHOICE,
        REPETITION
    }

    final RuleKind kind;
    final BitSet bytes;
    final List<ByteRule> parts;
    final int least;
    final int most;

    /** The length of the shortest match. */
    private long shortest;

    private ByteRule(RuleKind kind, BitSet bytes, List<ByteRule> parts, int least, int most) {
        this.kind = kind;
        this.bytes = bytes;
        this.parts = parts;
        this.least = least;
        this.most = most;
        this.shortest = shortestOfParts();
    }

    static ByteRule oneOf(BitSet bytes) {
        return new ByteRule(RuleKind.BYTE, bytes, List.of(), 1, 1);
    }

    static ByteRule range(int first, int last) {
        BitSet bytes = new BitSet();
        bytes.set(first, last + 1);
        return oneOf(bytes);
    }

    static ByteRule anyOf(String ascii) {
        BitSet bytes = new BitSet();
        ascii.chars().forEach(bytes::set);
        return oneOf(bytes);
    }

    static ByteRule literal(String text) {
        List<ByteRule> parts = new ArrayList<>();
        for (byte value : text.getBytes(StandardCharsets.UTF_8)) {
            parts.add(SINGLE_BYTES.get(value & 0xFF));
        }
        return parts.size() == 1 ? parts.get(0) : series(parts);
    }

    static ByteRule series(ByteRule... parts) {
        return series(List.of(parts));
    }

    static ByteRule series(List<ByteRule> parts) {
        return new ByteRule(RuleKind.SERIES, new BitSet(0), parts, 1, 1);
    }

    static ByteRule choice(ByteRule... options) {
        return choice(List.of(options));
    }

    /** The list may grow until the grammar is measured, which is how a rule comes to refer to itself. */
    static ByteRule choice(List<ByteRule> options) {
        return new ByteRule(RuleKind.CHOICE, new BitSet(0), options, 1, 1);
    }

    ByteRule repeated(int atLeast, int atMost) {
        return atLeast > atMost
                ? NOTHING
                : new ByteRule(RuleKind.REPETITION, new BitSet(0), List.of(this), atLeast, atMost);
    }

    ByteRule optional() {
        return repeated(0, 1);
    }

    /** Returns the fewest bytes that finish this rule. A repetition has had so many turns, and any other rule none. */
    long shortest(int turns) {
        return turns == 0 ? shortest : Math.min(IMPOSSIBLE, Math.max(0, least - turns) * parts.get(0).shortest);
    }

    /** Finds the shortest match of every rule below this one, after their lists of options are complete. */
    void measure() {
        List<ByteRule> order = partsFirst();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (ByteRule rule : order) {
                long length = rule.shortestOfParts();
                if (length < rule.shortest) {
                    rule.shortest = length;
                    changed = true;
                }
            }
        }
    }

    private long shortestOfParts() {
        if (kind == RuleKind.BYTE) {
            return bytes.isEmpty() ? IMPOSSIBLE : 1;
        }
        long length = kind == RuleKind.CHOICE ? IMPOSSIBLE : 0;
        for (ByteRule part : parts) {
            length = kind == RuleKind.CHOICE ? Math.min(length, part.shortest) : length + least * part.shortest;
        }
        return Math.min(length, IMPOSSIBLE);
    }

    private List<ByteRule> partsFirst() {
        List<ByteRule> order = new ArrayList<>();
        Map<ByteRule, Iterator<ByteRule>> unvisitedParts = new HashMap<>();
        Deque<ByteRule> path = new ArrayDeque<>(List.of(this));
        while (!path.isEmpty()) {
            Iterator<ByteRule> unvisited =
                    unvisitedParts.computeIfAbsent(path.getLast(), rule -> rule.parts.iterator());
            if (!unvisited.hasNext()) {
                order.add(path.removeLast());
                continue;
            }
            ByteRule part = unvisited.next();
            if (!unvisitedParts.containsKey(part)) {
                path.addLast(part);
            }
        }
        return order;
    }
}
