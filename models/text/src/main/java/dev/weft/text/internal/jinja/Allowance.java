package dev.weft.text.internal.jinja;

/**
 * The work that one rendering may still do. A unit is about a character that is read or written, so that this bounds
 * memory as well as time.
 */
final class Allowance {
    /** The price of making a string or a list, or of giving a list an element. */
    static final int OBJECT = 16;

    private static final long BASE = 1 << 24;
    private static final int PER_UNIT_OF_DATA = 64;
    private static final int MAX_DEPTH = 400;
    private static final int STEP = 2;

    /** A search compares many characters at once. */
    private static final int COMPARED_AT_ONCE = 16;

    private long left = BASE;
    private int depth;

    /** Grows with the data, so that a long conversation is not mistaken for an endless template. */
    void grantFor(long unitsOfData) {
        left += PER_UNIT_OF_DATA * unitsOfData;
    }

    void spend(long units) {
        left -= units;
        if (left < 0) {
            throw new TemplateFault("it takes more time or memory than a template may");
        }
    }

    /** Pays for the worst case of a search. */
    void spendOnSearch(String text, String wanted) {
        spend((1L + text.length() / COMPARED_AT_ONCE) * (1 + wanted.length() / COMPARED_AT_ONCE));
    }

    /** Pays for a step that may recurse. */
    void enter() {
        spend(STEP);
        if (++depth > MAX_DEPTH) {
            throw new TemplateFault("its calls or values are nested more than " + MAX_DEPTH + " deep");
        }
    }

    void leave() {
        depth--;
    }
}
