package dev.weft.internal.io;

/** Shows text from a file inside a message. */
public final class Text {
    private static final int SHOWN_CHARACTERS = 80;

    private Text() {}

    /** Returns the text in quotes, cut short, and without characters that a terminal would obey. */
    public static String quote(String text) {
        StringBuilder shown = new StringBuilder("'");
        text.codePoints().limit(SHOWN_CHARACTERS).forEach(c -> {
            if (Character.isISOControl(c)) {
                shown.append(String.format("\\x%02x", c));
            } else {
                shown.appendCodePoint(c);
            }
        });
        return shown + (text.codePointCount(0, text.length()) > SHOWN_CHARACTERS ? "...'" : "'");
    }
}
