package dev.weft.cli.internal.table;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds columns by name: as written, or else in any letter case, or else by their letters and digits alone. */
final class ColumnNames {
    private static final int MOST_LISTED = 30;

    /** skl2onnx writes an underscore for each such character in a column's name. */
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

    private static final Pattern NUMBERED = Pattern.compile("(.*?)(?<!\\d)(\\d{1,9})");
    private static final List<UnaryOperator<String>> SPELLINGS =
            List.of(UnaryOperator.identity(), ColumnNames::caseless, ColumnNames::bare);

    private final List<String> names;
    private final List<Map<String, List<Integer>>> bySpelling = new ArrayList<>();

    /** A name such as {@code x_3} or {@code X[3]}, whose stem has only letters and digits. */
    record Numbered(String stem, int number) {
        static Optional<Numbered> of(String name) {
            Matcher parts = NUMBERED.matcher(name.endsWith("]") ? name.substring(0, name.length() - 1) : name);
            return parts.matches()
                    ? Optional.of(new Numbered(bare(parts.group(1)), Integer.parseInt(parts.group(2))))
                    : Optional.empty();
        }
    }

    ColumnNames(List<String> names) {
        this.names = names;
        for (UnaryOperator<String> spelling : SPELLINGS) {
            Map<String, List<Integer>> columns = new HashMap<>();
            for (int column = 0; column < names.size(); column++) {
                columns.computeIfAbsent(spelling.apply(names.get(column)), any -> new ArrayList<>())
                        .add(column);
            }
            columns.remove("");
            bySpelling.add(columns);
        }
    }

    static String bare(String name) {
        return PUNCTUATION.matcher(caseless(name)).replaceAll("");
    }

    private static String caseless(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }

    /** Returns the column of a name, and refuses to choose between two. */
    Optional<Integer> find(String name) {
        for (int i = 0; i < SPELLINGS.size(); i++) {
            List<Integer> columns =
                    bySpelling.get(i).getOrDefault(SPELLINGS.get(i).apply(name), List.of());
            if (columns.size() > 1) {
                throw new InvalidInputException("columns " + (columns.get(0) + 1) + " and " + (columns.get(1) + 1)
                        + " both have the name " + Text.quote(name) + ". Rename or delete one.");
            }
            if (columns.size() == 1) {
                return Optional.of(columns.get(0));
            }
        }
        return Optional.empty();
    }

    /** Returns the column that an option or an input names. */
    int require(String name, String asker) {
        return find(name.strip())
                .orElseThrow(() -> new InvalidInputException(
                        asker + ": there is no column " + Text.quote(name) + ". The table has " + list(names) + "."));
    }

    /** Returns names for a message. */
    static String list(List<String> names) {
        return names.stream().limit(MOST_LISTED).map(Text::quote).collect(Collectors.joining(", "))
                + (names.size() > MOST_LISTED ? " and " + (names.size() - MOST_LISTED) + " more" : "");
    }
}
