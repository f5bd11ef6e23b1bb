package dev.weft.pattern;

import java.util.Arrays;

/**
 * Finds longest matches in one text, by trying every way through the pattern. No choice is explored twice at one
 * position. What was explored beyond a match's end led nowhere, so later matches skip it too, and finding them all takes
 * time that is linear in the text.
 */
final class LongestSearch {
    private final PatternProgram program;
    private final int[] text;
    private final int from;
    private final int to;

    /** A bit for each choice at each position. A position has whole words, so that it is quick to clear. */
    private final long[] explored;

    private final int wordsPerPosition;

    /** The ways that are yet to be tried, as pairs of a position and the number of a choice. */
    private int[] stack = new int[16];

    private int top;

    LongestSearch(PatternProgram program, int[] text, int from, int to) {
        this.program = program;
        this.text = text;
        this.from = from;
        this.to = to;
        this.wordsPerPosition = (program.choices() + Long.SIZE - 1) / Long.SIZE;
        this.explored = new long[Math.multiplyExact(to - from + 1, wordsPerPosition)];
    }

    /** Returns the end of the longest match that starts here, or -1. */
    int endOfMatchAt(int start) {
        int end = follow(program.start(), start);
        while (top > 0) {
            top -= 2;
            end = Math.max(end, follow(program.choice(stack[top + 1]).other, stack[top]));
        }
        if (end >= 0) {
            Arrays.fill(explored, (start - from) * wordsPerPosition, (end - from + 1) * wordsPerPosition, 0);
        }
        return end;
    }

    /** Takes the first way at each choice, and returns where that ends in a match, or -1. */
    private int follow(PatternProgram.PatternStep first, int start) {
        int at = start;
        for (PatternProgram.PatternStep step = first; step.action != PatternProgram.PatternAction.ACCEPT; ) {
            boolean passed = switch (step.action) {
                case CONSUME -> at < to && step.set.contains(text[at++]);
                case LOOK_BEHIND -> (at > from && step.set.contains(text[at - 1])) == step.wanted;
                // In RE2 only anchors look ahead, and they look at one character.
                case LOOK_AHEAD -> (at < to && step.other.set.contains(text[at])) == step.wanted;
                default -> open(step.choice, at);
            };
            if (!passed) {
                return -1;
            }
            step = step.next;
        }
        return at;
    }

    private boolean open(int choice, int at) {
        int word = (at - from) * wordsPerPosition + choice / Long.SIZE;
        if ((explored[word] >>> choice & 1) != 0) {
            return false;
        }
        explored[word] |= 1L << choice;
        if (top == stack.length) {
            stack = Arrays.copyOf(stack, top * 2);
        }
        stack[top++] = at;
        stack[top++] = choice;
        return true;
    }
}
