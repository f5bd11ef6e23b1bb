package dev.weft.text.internal.jinja;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A string that knows which of its characters came from a template's data. Equality is that of the characters alone. */
public final class TracedText implements Comparable<TracedText> {
    private static final BitSet NO_DATA = new BitSet();

    private final String string;
    private final BitSet fromData;

    /** Whether this is Jinja's Markup, which escapes for HTML what is added to it, even in a prompt. */
    private final boolean markup;

    private TracedText(String string, BitSet fromData, boolean markup) {
        this.string = string;
        this.fromData = fromData;
        this.markup = markup;
    }

    /** Returns a text that counts as the template's own. */
    public static TracedText trusted(String string) {
        return new TracedText(string, NO_DATA, false);
    }

    static TracedText data(String string) {
        return dataExcept(string, List.of());
    }

    /** Returns a text that counts as data, except where it spells one of some strings. */
    public static TracedText dataExcept(String string, List<String> trusted) {
        BitSet fromData = new BitSet(string.length());
        fromData.set(0, string.length());
        for (String each : trusted) {
            for (int at = string.indexOf(each); at >= 0; at = string.indexOf(each, at + 1)) {
                fromData.clear(at, at + each.length());
            }
        }
        return new TracedText(string, fromData, false);
    }

    /** Returns the indices of the characters that came from data. */
    public BitSet fromData() {
        return (BitSet) fromData.clone();
    }

    int length() {
        return string.length();
    }

    boolean isMarkup() {
        return markup;
    }

    TracedText asMarkup() {
        return new TracedText(string, fromData, true);
    }

    TracedText part(int from, int to, Allowance allowance) {
        allowance.spend(Allowance.OBJECT + to - from);
        return new TracedText(string.substring(from, to), fromData.get(from, to), markup);
    }

    /** Returns a text that was made of this one in a way that does not keep each character's place. */
    TracedText changedTo(String changed, Allowance allowance) {
        allowance.spend(Allowance.OBJECT + changed.length());
        return fromData.isEmpty() ? trusted(changed) : data(changed);
    }

    @Override
    public int compareTo(TracedText other) {
        return string.compareTo(other.string);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TracedText text && string.equals(text.string);
    }

    @Override
    public int hashCode() {
        return string.hashCode();
    }

    @Override
    public String toString() {
        return string;
    }

    /** Joins texts, and pays for each character before it is stored. */
    static final class TextBuilder {
        private final Allowance allowance;
        private final StringBuilder string = new StringBuilder();
        private final BitSet fromData = new BitSet(0);

        TextBuilder(Allowance allowance) {
            allowance.spend(Allowance.OBJECT);
            this.allowance = allowance;
        }

        TextBuilder add(String trusted) {
            allowance.spend(trusted.length());
            string.append(trusted);
            return this;
        }

        TextBuilder add(TracedText text) {
            int offset = string.length();
            add(text.string);
            for (int from = text.fromData.nextSetBit(0); from >= 0; ) {
                int to = text.fromData.nextClearBit(from);
                fromData.set(offset + from, offset + to);
                from = text.fromData.nextSetBit(to);
            }
            return this;
        }

        /** Adds a text with each code point replaced. What replaces data is data. */
        TextBuilder add(TracedText text, IntFunction<String> replacement) {
            for (int at = 0; at < text.length(); at = text.string.offsetByCodePoints(at, 1)) {
                int start = string.length();
                add(replacement.apply(text.string.codePointAt(at)));
                fromData.set(start, string.length(), text.fromData.get(at));
            }
            return this;
        }

        TracedText build() {
            return new TracedText(string.toString(), fromData, false);
        }
    }
}
