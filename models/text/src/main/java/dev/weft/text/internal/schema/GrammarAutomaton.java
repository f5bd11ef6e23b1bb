package dev.weft.text.internal.schema;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A grammar as a deterministic automaton whose states are made when they are first reached. After that, a byte costs one
 * look-up in a table. It is for one thread.
 */
final class GrammarAutomaton {
    /** Ambiguous options within each other multiply. Dropping the longer readings loses choices, never validity. */
    private static final int MAX_READINGS = 2048;

    /** A state takes a kilobyte or two. */
    private static final int MAX_STATES = 8192;

    private final Map<Set<Remainder>, GrammarState> states = new HashMap<>();

    GrammarState start(ByteRule grammar) {
        return state(List.of(new Remainder(grammar, 0, Remainder.DONE)));
    }

    /** Returns a state like this one, and forgets all others if there are too many. */
    GrammarState trimmedTo(GrammarState current) {
        if (states.size() < MAX_STATES) {
            return current;
        }
        states.clear();
        return state(List.copyOf(current.readings));
    }

    private GrammarState state(List<Remainder> readings) {
        List<Remainder> kept = readings.size() <= MAX_READINGS
                ? readings
                : readings.stream()
                        .sorted(Comparator.comparingLong(reading -> reading.shortest))
                        .limit(MAX_READINGS)
                        .toList();
        return states.computeIfAbsent(new LinkedHashSet<>(kept), GrammarState::new);
    }

    /** All the readings of the text so far. Each can be finished, so the automaton has no dead end. */
    final class GrammarState {
        final Set<Remainder> readings;

        /** The fewest bytes that finish the text. */
        final long shortest;

        /** The readings expanded until a single byte is on top. */
        private final List<Remainder> expecting = new ArrayList<>();

        private final BitSet nextBytes = new BitSet(256);
        private final @Nullable GrammarState[] successors = new GrammarState[256];

        private GrammarState(Set<Remainder> readings) {
            this.readings = readings;
            Set<Remainder> seen = new HashSet<>(readings);
            Deque<Remainder> open = new ArrayDeque<>(readings);
            long fewest = ByteRule.IMPOSSIBLE;
            while (!open.isEmpty()) {
                Remainder reading = open.remove();
                fewest = Math.min(fewest, reading.shortest);
                if (reading.rule.kind == ByteRule.RuleKind.BYTE) {
                    expecting.add(reading);
                    nextBytes.or(reading.rule.bytes);
                    continue;
                }
                reading.expand(expanded -> {
                    if (expanded.shortest < ByteRule.IMPOSSIBLE && seen.add(expanded)) {
                        open.add(expanded);
                    }
                });
            }
            this.shortest = fewest;
        }

        boolean isWhole() {
            return shortest == 0;
        }

        boolean canGoOn() {
            return !expecting.isEmpty();
        }

        /** Returns the state after a byte from 0 to 255, or null if that cannot come next. */
        @Nullable
        GrammarState after(int value) {
            GrammarState known = successors[value];
            return known != null || !nextBytes.get(value) ? known : link(value);
        }

        @Nullable
        GrammarState after(byte[] bytes) {
            GrammarState state = this;
            for (int i = 0; i < bytes.length && state != null; i++) {
                state = state.after(bytes[i] & 0xFF);
            }
            return state;
        }

        /** Makes a successor, for all the bytes at once that no reading tells from this one. */
        private GrammarState link(int value) {
            List<Remainder> survivors = new ArrayList<>();
            BitSet alike = (BitSet) nextBytes.clone();
            for (Remainder reading : expecting) {
                if (reading.rule.bytes.get(value)) {
                    survivors.add(reading.rest());
                    alike.and(reading.rule.bytes);
                } else {
                    alike.andNot(reading.rule.bytes);
                }
            }
            GrammarState successor = state(survivors);
            for (int each = alike.nextSetBit(0); each >= 0; each = alike.nextSetBit(each + 1)) {
                successors[each] = successor;
            }
            return successor;
        }
    }
}
