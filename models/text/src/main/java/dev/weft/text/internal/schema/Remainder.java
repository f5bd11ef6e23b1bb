package dev.weft.text.internal.schema;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one reading of the text so far still expects: a stack of rules, which shares its tail with other readings. */
final class Remainder {
    static final Remainder DONE = new Remainder();

    final ByteRule rule;

    /** How often the rule has matched, if it is a repetition. */
    final int turns;

    /** The fewest bytes that finish the whole stack. */
    final long shortest;

    private final Remainder rest;
    private final int hash;

    private Remainder() {
        rule = ByteRule.EMPTY;
        turns = 0;
        shortest = 0;
        rest = this;
        hash = 0;
    }

    Remainder(ByteRule rule, int turns, Remainder rest) {
        this.rule = rule;
        this.turns = turns;
        this.rest = rest;
        this.shortest = Math.min(ByteRule.IMPOSSIBLE, rule.shortest(turns) + rest.shortest);
        this.hash = (rest.hash * 31 + turns) * 31 + rule.hashCode();
    }

    Remainder rest() {
        return rest;
    }

    /** Replaces the rule on top, which is not a single byte, in each way that it allows. */
    void expand(Consumer<Remainder> expansions) {
        switch (rule.kind) {
            case CHOICE -> rule.parts.forEach(option -> expansions.accept(new Remainder(option, 0, rest)));
            case REPETITION -> {
                if (turns >= rule.least) {
                    expansions.accept(rest);
                }
                if (turns < rule.most) {
                    // Without a limit, all further turns are alike, and so share their states.
                    int next = rule.most == ByteRule.UNBOUNDED ? Math.min(turns + 1, rule.least) : turns + 1;
                    expansions.accept(new Remainder(rule.parts.get(0), 0, new Remainder(rule, next, rest)));
                }
            }
            default -> {
                Remainder pushed = rest;
                for (int i = rule.parts.size() - 1; i >= 0; i--) {
                    pushed = new Remainder(rule.parts.get(i), 0, pushed);
                }
                expansions.accept(pushed);
            }
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof Remainder start)) {
            return false;
        }
        for (Remainder a = this, b = start; a != b; a = a.rest, b = b.rest) {
            if (a.hash != b.hash || a.rule != b.rule || a.turns != b.turns) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
