package dev.weft.pattern;

import java.util.ArrayList;
import java.util.List;

/** A regular expression as a graph of steps. */
final class PatternProgram {
    private static final int MAX_STEPS = 4096;

    /** A search keeps a bit or two for each choice and character. */
    private static final int MAX_CHOICES = 256;

    /** RE2 allows a count of 1,000, and each optional round is a choice. */
    private static final int MAX_RE2_CHOICES = 1024;

    /** What a step does. */
    enum PatternAction {
        /** Consumes a member of its set. */
        CONSUME,
        /** Tries the next step, and the other if that fails. */
        CHOOSE,
        /** Goes on if the other step matches from here, or if it does not. */
        LOOK_AHEAD,
        /** Goes on if the character before is in its set, or if it is not. */
        LOOK_BEHIND,
        /** Ends the pattern, or the body of a look ahead. */
        ACCEPT
    }

    /** A node of the graph. Loops make it cyclic, so its links are set after it is made. */
    static final class PatternStep {
        final PatternAction action;
        CodePointSet set = CodePointSet.EMPTY;
        PatternStep next = this;
        PatternStep other = this;
        boolean wanted;

        /** The number of a choice, among choices. */
        int choice;

        PatternStep(PatternAction action) {
            this.action = action;
        }
    }

    private final PatternSource source;
    private final List<PatternStep> choices = new ArrayList<>();
    private final PatternStep start;
    private int size;

    PatternProgram(String regex, RegexDialect dialect) {
        source = new PatternSource(regex, dialect);
        start = compile(PatternParser.parse(source), new PatternStep(PatternAction.ACCEPT));
    }

    PatternStep start() {
        return start;
    }

    int choices() {
        return choices.size();
    }

    PatternStep choice(int number) {
        return choices.get(number);
    }

    /** Returns the first step of a node, whose last steps lead to {@code next}. */
    private PatternStep compile(PatternNode node, PatternStep next) {
        if (++size > MAX_STEPS) {
            throw source.unsupported("more than " + MAX_STEPS + " steps");
        }
        if (node instanceof PatternNode.Series series) {
            PatternStep first = next;
            for (int i = series.parts().size() - 1; i >= 0; i--) {
                first = compile(series.parts().get(i), first);
            }
            return first;
        }
        if (node instanceof PatternNode.Either either) {
            List<PatternNode> options = either.options();
            PatternStep first = compile(options.get(options.size() - 1), next);
            for (int i = options.size() - 2; i >= 0; i--) {
                first = link(newChoice(), compile(options.get(i), next), first, true);
            }
            return first;
        }
        if (node instanceof PatternNode.Repeated repeated) {
            return repeat(repeated, next);
        }
        PatternStep step;
        if (node instanceof PatternNode.Ahead ahead) {
            step = new PatternStep(PatternAction.LOOK_AHEAD);
            step.other = compile(ahead.body(), new PatternStep(PatternAction.ACCEPT));
            step.wanted = ahead.wanted();
        } else if (node instanceof PatternNode.Behind behind) {
            step = new PatternStep(PatternAction.LOOK_BEHIND);
            step.set = behind.set();
            step.wanted = behind.wanted();
        } else {
            step = new PatternStep(PatternAction.CONSUME);
            step.set = ((PatternNode.OneOf) node).set();
        }
        step.next = next;
        return step;
    }

    private PatternStep repeat(PatternNode.Repeated node, PatternStep next) {
        PatternStep first = next;
        if (node.most() == PatternNode.UNBOUNDED) {
            // Where the longest match counts, the order of the ways does not, so an empty round does no harm.
            if (!source.re2 && node.body().canBeEmpty()) {
                throw source.unsupported("an endless repetition of something that can be empty");
            }
            first = newChoice();
            link(first, compile(node.body(), first), next, node.greedy());
        } else {
            for (int i = node.least(); i < node.most(); i++) {
                first = link(newChoice(), compile(node.body(), first), next, node.greedy());
            }
        }
        for (int i = 0; i < node.least(); i++) {
            first = compile(node.body(), first);
        }
        return first;
    }

    private PatternStep newChoice() {
        if (choices.size() == (source.re2 ? MAX_RE2_CHOICES : MAX_CHOICES)) {
            throw source.unsupported("more than " + choices.size() + " choices");
        }
        PatternStep step = new PatternStep(PatternAction.CHOOSE);
        step.choice = choices.size();
        choices.add(step);
        return step;
    }

    private static PatternStep link(PatternStep choice, PatternStep more, PatternStep less, boolean greedy) {
        choice.next = greedy ? more : less;
        choice.other = greedy ? less : more;
        return choice;
    }
}
