package dev.weft.cli.internal.table;

import dev.weft.internal.io.Text;
import dev.weft.io.ColumnLookup;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes the names of columns apart, and lists them. */
final class ColumnNames {
    private static final int MOST_LISTED = 30;
    private static final Pattern NUMBERED = Pattern.compile("(.*?)(?<!\\d)(\\d{1,9})");

    /** A name such as {@code x_3} or {@code X[3]}, whose stem has only letters and digits. */
    record Numbered(String stem, int number) {
        static Optional<Numbered> of(String name) {
            Matcher parts = NUMBERED.matcher(name.endsWith("]") ? name.substring(0, name.length() - 1) : name);
            return parts.matches()
                    ? Optional.of(new Numbered(ColumnLookup.bare(parts.group(1)), Integer.parseInt(parts.group(2))))
                    : Optional.empty();
        }
    }

    private ColumnNames() {}

    /** Returns names for a message. */
    static String list(List<String> names) {
        return names.stream().limit(MOST_LISTED).map(Text::quote).collect(Collectors.joining(", "))
                + (names.size() > MOST_LISTED ? " and " + (names.size() - MOST_LISTED) + " more" : "");
    }
}
