package dev.weft.text.internal.unicode;

import dev.weft.pattern.CodePointSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The properties of characters as Hugging Face's tokenizers know them. The JDK's own differ from those, and from one
 * release to the next, so the ids of a text would depend on the JDK that ran it.
 */
public final class UnicodeTables {
    private static final String TABLES = read();

    /** Unicode's White_Space. */
    public static final CodePointSet SPACE = set("space");

    private UnicodeTables() {}

    private static String read() {
        try (InputStream in = Objects.requireNonNull(UnicodeTables.class.getResourceAsStream("properties.txt"))) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the set on the line of this name. */
    public static CodePointSet set(String name) {
        return CodePointSet.ofBounds(bounds(name));
    }

    /** Returns the mapping on the lines of this name. */
    public static CodePointMap mapping(String name) {
        return new CodePointMap(bounds(name), numbers(name + "-values"));
    }

    /** Returns a general category, such as {@code Lu} or {@code L}, or a script; null if there is none of this name. */
    public static @Nullable CodePointSet property(String name) {
        if (!name.matches("[A-Z][a-z]*")) {
            return null;
        }
        if (name.length() > 1) {
            return line(name) < 0 ? null : set(name);
        }
        CodePointSet union = null;
        for (char minor = 'a'; minor <= 'z'; minor++) {
            if (line(name + minor) >= 0) {
                union = union == null ? set(name + minor) : union.union(set(name + minor));
            }
        }
        return union;
    }

    private static int line(String name) {
        return TABLES.indexOf('\n' + name + ' ');
    }

    private static int[] bounds(String name) {
        int[] bounds = numbers(name);
        for (int i = 1; i < bounds.length; i++) {
            bounds[i] += bounds[i - 1];
        }
        return bounds;
    }

    private static int[] numbers(String name) {
        int start = line(name);
        if (start < 0) {
            throw new IllegalArgumentException("no Unicode table is named " + name);
        }
        String[] words = TABLES.substring(start + name.length() + 2, TABLES.indexOf('\n', start + 1))
                .strip()
                .split(" ", -1);
        int[] numbers = new int[words.length];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Integer.parseInt(words[i], 16);
        }
        return numbers;
    }
}
