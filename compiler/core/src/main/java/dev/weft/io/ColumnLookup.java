package dev.weft.io;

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
import java.util.regex.Pattern;

/** Finds a table's columns by name: as written, or else in any letter case, or else by their letters and digits alone. */
public final class ColumnLookup {
    /** skl2onnx writes an underscore for each such character in a column's name. */
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

    private static final List<UnaryOperator<String>> SPELLINGS =
            List.of(UnaryOperator.identity(), ColumnLookup::caseless, ColumnLookup::bare);

    private final List<Map<String, List<Integer>>> bySpelling = new ArrayList<>();

    /** Takes the names of the columns, in their order. */
    public ColumnLookup(List<String> names) {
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

    /** Returns the position of a name's column, from 0. It throws if two columns fit the name equally well. */
    public Optional<Integer> find(String name) {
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

    /** Returns a name's letters and digits in lower case, which all the spellings that match it share. */
    public static String bare(String name) {
        return PUNCTUATION.matcher(caseless(name)).replaceAll("");
    }

    private static String caseless(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }
}
