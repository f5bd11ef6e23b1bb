package dev.weft.text.internal.jinja;

import java.util.List;

/** The text of a template as it is read, with transformers' settings for white space: trim_blocks and lstrip_blocks. */
final class TemplateSource {
    private static final int MAX_DEPTH = 64;
    private static final List<String> LONG_SYMBOLS = List.of("**", "//", "==", "!=", "<=", ">=");
    private static final List<String> TAG_ENDS = List.of("%}", "-%}", "+%}", "}}", "-}}");

    private final String source;
    private int at;
    private int depth;
    private int openBraces;
    private int line = 1;
    private int countedTo;

    TemplateSource(String text) {
        String unix = text.replace("\r\n", "\n").replace('\r', '\n');
        source = unix.endsWith("\n") ? unix.substring(0, unix.length() - 1) : unix;
    }

    int line() {
        for (; countedTo < at; countedTo++) {
            line += source.charAt(countedTo) == '\n' ? 1 : 0;
        }
        return line;
    }

    void enter() {
        if (++depth > MAX_DEPTH) {
            throw new TemplateFault("it is nested more than " + MAX_DEPTH + " deep");
        }
    }

    void leave() {
        depth--;
    }

    /** Reads the text up to the next tag. */
    String text() {
        int end = source.indexOf('{', at);
        while (end >= 0 && (end + 1 == source.length() || "{%#".indexOf(source.charAt(end + 1)) < 0)) {
            end = source.indexOf('{', end + 1);
        }
        return textUpTo(end < 0 ? source.length() : end);
    }

    /** Reads the text up to the tag {@code endraw}. */
    String rawText() {
        int start = at;
        for (int tag = source.indexOf("{%", at); tag >= 0; tag = source.indexOf("{%", tag + 1)) {
            at = tag;
            openTag();
            if (take("endraw")) {
                at = start;
                return textUpTo(tag);
            }
        }
        throw new TemplateFault("expected 'endraw'");
    }

    private String textUpTo(int tag) {
        int end = tag;
        if (source.startsWith("-", tag + 2)) {
            while (end > at && TextMethods.isSpace(source.charAt(end - 1))) {
                end--;
            }
        } else if (tag < source.length() && !source.startsWith("{{", tag) && !source.startsWith("+", tag + 2)) {
            while (end > at && source.charAt(end - 1) != '\n' && TextMethods.isSpace(source.charAt(end - 1))) {
                end--;
            }
            end = end == 0 || source.charAt(end - 1) == '\n' ? end : tag;
        }
        String text = source.substring(at, end);
        at = tag;
        return text;
    }

    /** Enters the tag that follows a text, and returns its two opening characters, or nothing at the end. */
    String openTag() {
        String opening = source.substring(at, Math.min(at + 2, source.length()));
        at += opening.length();
        at += source.startsWith("-", at) || source.startsWith("+", at) ? 1 : 0;
        return opening;
    }

    void skipComment() {
        int end = source.indexOf("#}", at);
        if (end < 0) {
            throw new TemplateFault("a comment has no end");
        }
        char sign = end > at ? source.charAt(end - 1) : ' ';
        at = end + 2;
        skipAfterTag(sign, true);
    }

    /** Leaves a tag. Where lines are trimmed, one line break after it is dropped. */
    void closeTag(String closing, boolean trimsLine) {
        String end = peek();
        if (!TAG_ENDS.contains(end) || !end.endsWith(closing)) {
            throw unexpected("'" + closing + "'");
        }
        at += end.length();
        skipAfterTag(end.charAt(0), trimsLine);
    }

    private void skipAfterTag(char sign, boolean trimsLine) {
        if (sign == '-') {
            skipSpaces();
        } else if (sign != '+' && trimsLine && source.startsWith("\n", at)) {
            at++;
        }
    }

    boolean atTagEnd() {
        return TAG_ENDS.contains(peek());
    }

    /** Returns the next word or symbol within a tag. Of a string, that is its quote. */
    String peek() {
        skipSpaces();
        int end = at;
        while (end < source.length() && (Character.isLetterOrDigit(source.charAt(end)) || source.charAt(end) == '_')) {
            end++;
        }
        if (end > at || at == source.length()) {
            return source.substring(at, end);
        }
        for (List<String> symbols : List.of(openBraces == 0 ? TAG_ENDS : List.<String>of(), LONG_SYMBOLS)) {
            for (String symbol : symbols) {
                if (source.startsWith(symbol, at)) {
                    return symbol;
                }
            }
        }
        return source.substring(at, at + 1);
    }

    boolean sees(String word) {
        skipSpaces();
        return source.startsWith(word, at) && peek().equals(word);
    }

    boolean take(String word) {
        if (!sees(word)) {
            return false;
        }
        at += word.length();
        openBraces += word.equals("{") ? 1 : word.equals("}") ? -1 : 0;
        return true;
    }

    /** Takes two words if both follow. */
    boolean take(String first, String second) {
        int start = at;
        if (take(first) && take(second)) {
            return true;
        }
        at = start;
        return false;
    }

    void expect(String word) {
        if (!take(word)) {
            throw unexpected("'" + word + "'");
        }
    }

    boolean seesName() {
        return !peek().isEmpty() && (Character.isLetter(source.charAt(at)) || source.charAt(at) == '_');
    }

    boolean seesNumber() {
        skipSpaces();
        return isDigit(at);
    }

    boolean seesString() {
        return sees("'") || sees("\"");
    }

    String name() {
        if (!seesName()) {
            throw unexpected("a name");
        }
        String name = peek();
        at += name.length();
        return name;
    }

    /** Reads a Long or, where fractions may stand, a Double. */
    Object number(boolean fractions) {
        int start = at;
        skipDigits();
        int whole = at;
        if (fractions && source.startsWith(".", at) && isDigit(at + 1)) {
            at++;
            skipDigits();
        }
        int exponent = at + (source.startsWith("-", at + 1) || source.startsWith("+", at + 1) ? 2 : 1);
        if (fractions && source.regionMatches(true, at, "e", 0, 1) && isDigit(exponent)) {
            at = exponent;
            skipDigits();
        }
        String digits = source.substring(start, at).replace("_", "");
        try {
            return at == whole ? (Object) Long.valueOf(digits) : (Object) Double.valueOf(digits);
        } catch (NumberFormatException e) {
            throw TemplateFault.unsupported("a whole number of more than 64 bits");
        }
    }

    /** Reads a string, and those that follow it at once. */
    String string() {
        StringBuilder string = new StringBuilder();
        while (seesString()) {
            char quote = next();
            for (char character = next(); character != quote; character = next()) {
                if (character == '\\') {
                    unescape(next(), string);
                } else {
                    string.append(character);
                }
            }
        }
        return string.toString();
    }

    private void unescape(char letter, StringBuilder string) {
        int named = "ntrabfv\\'\"".indexOf(letter);
        int hexDigits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
        if (named >= 0) {
            string.append("\n\t\r\007\b\f\013\\'\"".charAt(named));
        } else if (hexDigits > 0) {
            string.appendCodePoint(codePoint(16, hexDigits, hexDigits));
        } else if (letter >= '0' && letter <= '7') {
            at--;
            string.appendCodePoint(codePoint(8, 1, 3));
        } else if (letter != '\n') {
            string.append('\\').append(letter);
        }
    }

    private int codePoint(int radix, int leastDigits, int mostDigits) {
        long value = 0;
        int digits = 0;
        for (;
                digits < mostDigits && at < source.length() && Character.digit(source.charAt(at), radix) >= 0;
                digits++) {
            value = value * radix + Character.digit(next(), radix);
        }
        if (digits < leastDigits || value > Character.MAX_CODE_POINT) {
            throw new TemplateFault("a string has a broken escape");
        }
        return (int) value;
    }

    TemplateFault unexpected(String wanted) {
        return new TemplateFault("expected " + wanted + ", not " + (peek().isEmpty() ? "the end" : "'" + peek() + "'"));
    }

    private char next() {
        if (at == source.length()) {
            throw new TemplateFault("a string has no end");
        }
        return source.charAt(at++);
    }

    private boolean isDigit(int index) {
        return index < source.length() && source.charAt(index) >= '0' && source.charAt(index) <= '9';
    }

    private void skipDigits() {
        while (isDigit(at) || (source.startsWith("_", at) && isDigit(at + 1))) {
            at++;
        }
    }

    private void skipSpaces() {
        while (at < source.length() && TextMethods.isSpace(source.charAt(at))) {
            at++;
        }
    }
}
