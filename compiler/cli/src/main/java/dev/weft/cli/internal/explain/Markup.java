package dev.weft.cli.internal.explain;

import java.util.Arrays;

/** HTML under construction. Templates are trusted and every value is escaped, so a user's text stays text. */
final class Markup {
    private final StringBuilder html = new StringBuilder();

    /** Appends a line, with a value for each {@code %s} of the template. Only another markup goes in as it is. */
    Markup add(String template, Object... values) {
        Object[] escaped = Arrays.stream(values)
                .map(value -> value instanceof Markup ? value : escape(value.toString()))
                .toArray();
        html.append(template.formatted(escaped)).append('\n');
        return this;
    }

    @Override
    public String toString() {
        return html.toString();
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
