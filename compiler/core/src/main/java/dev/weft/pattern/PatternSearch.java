package dev.weft.pattern;

import java.util.Arrays;

/**
 * One search through one text. It backtracks, so it finds the matches that Oniguruma does. But it remembers how each
 * choice ended at each position and never explores one twice, which makes its time linear in the text. Its stack is an
 * array, where the JDK's matcher would recurse.
 */
final class PatternSearch {
    private static final int UNKNOWN = 0;
    private static final int FAILS = 1;
    private static final int SUCCEEDS = 2;
    private static final int OUTCOMES_PER_WORD = Long.SIZE / 2;

    private final PatternProgram program;
    private final int[] text;
    private final int from;
    private final int to;
    private final int choices;
    private final long[] outcomes;

    /** The open choices, as pairs of a position and a number. The number is inverted once the second way is tried. */
    private int[] stack = new int[64];

    private int top;

    PatternSearch(PatternProgram program, int[] text, int from, int to) {
        this.program = program;
        this.text = text;
        this.from = from;
        this.to = to;
        this.choices = program.choices();
        this.outcomes = new long[Math.toIntExact((to - from + 1L) * choices / OUTCOMES_PER_WORD + 1)];
    }

    void findAll(TextPattern.Matches matches) {
        int lastEnd = -1;
        for (int at = from; at <= to && from < to; ) {
            int end = match(program.start(), at, false);
            if (end > at || (end == at && end != lastEnd)) {
                matches.add(at, end);
                lastEnd = end;
            }
            at = Math.max(end, at + 1);
        }
    }

    /** Returns the end of the match from a step, or -1. When looking ahead, only the sign of the result counts. */
    private int match(PatternProgram.PatternStep first, int start, boolean lookingAhead) {
        int base = top;
        PatternProgram.PatternStep step = first;
        int at = start;
        while (true) {
            boolean passed;
            switch (step.action) {
                case CONSUME -> passed = at < to && step.set.contains(text[at++]);
                case LOOK_BEHIND -> passed = (at > from && step.set.contains(text[at - 1])) == step.wanted;
                case LOOK_AHEAD -> passed = (match(step.other, at, true) >= 0) == step.wanted;
                case CHOOSE -> {
                    int outcome = outcome(step.choice, at);
                    if (outcome == SUCCEEDS) {
                        return accept(base, at, lookingAhead);
                    }
                    passed = outcome == UNKNOWN;
                    if (passed) {
                        push(at, step.choice);
                    }
                }
                default -> {
                    return accept(base, at, lookingAhead);
                }
            }
            if (passed) {
                step = step.next;
            } else if (backtrack(base)) {
                at = stack[top - 2];
                step = program.choice(~stack[top - 1]).other;
            } else {
                return -1;
            }
        }
    }

    /** Closes the choices that have failed both ways, and turns the latest other one to its second way. */
    private boolean backtrack(int base) {
        while (top > base && stack[top - 1] < 0) {
            close(FAILS);
        }
        if (top == base) {
            return false;
        }
        stack[top - 1] = ~stack[top - 1];
        return true;
    }

    private int accept(int base, int end, boolean lookingAhead) {
        // A look ahead consumes nothing, so a later one may come the same way. A match leaves its path behind.
        while (lookingAhead && top > base) {
            close(SUCCEEDS);
        }
        top = base;
        return end;
    }

    private void push(int at, int choice) {
        if (top == stack.length) {
            stack = Arrays.copyOf(stack, top * 2);
        }
        stack[top++] = at;
        stack[top++] = choice;
    }

    private void close(int outcome) {
        int choice = stack[--top];
        long slot = slot(choice < 0 ? ~choice : choice, stack[--top]);
        outcomes[(int) (slot / OUTCOMES_PER_WORD)] |= (long) outcome << (int) (2 * slot);
    }

    private int outcome(int choice, int at) {
        long slot = slot(choice, at);
        return (int) (outcomes[(int) (slot / OUTCOMES_PER_WORD)] >>> (int) (2 * slot)) & 3;
    }

    private long slot(int choice, int at) {
        return (long) (at - from) * choices + choice;
    }
}
