package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's bytes as one separator divides them, whose rows can be walked any number of times. */
public final class Document {
    /** In order of preference: the later ones also occur inside values. */
    public static final String SEPARATORS = "\t;|,";

    private final byte[] text;
    private final Charset encoding;
    private final char separator;
    private final boolean stated;
    private final int skippedLines;

    private Document(byte[] text, Charset encoding, char separator, boolean stated, int skippedLines) {
        this.text = text;
        this.encoding = encoding;
        this.separator = separator;
        this.stated = stated;
        this.skippedLines = skippedLines;
    }

    /** Returns the ways to read a table: by the given separator, or else by the one that it declares, or else by each of some. */
    public static List<Document> readings(byte[] text, Charset encoding, @Nullable Character given, String separators)
            throws IOException {
        Optional<Character> declared = RowStream.declaredSeparator(text, encoding);
        Character stated = given != null ? given : declared.orElse(null);
        return (stated != null ? stated.toString() : separators)
                .chars()
                .mapToObj(separator ->
                        new Document(text, encoding, (char) separator, stated != null, declared.isPresent() ? 1 : 0))
                .toList();
    }

    public char separator() {
        return separator;
    }

    /** Tells whether the caller or the file named the separator. */
    boolean isSeparatorStated() {
        return stated;
    }

    /** Gives each row to the visitor, the empty ones too, until that returns false. */
    void walk(Predicate<Row> visitor) {
        RowStream rows = new RowStream(new ByteArrayInputStream(text), encoding, separator);
        Row row = rows.next();
        while (row != null && (row.line() <= skippedLines || visitor.test(row))) {
            row = rows.next();
        }
    }

    /**
     * Gives the visitor the rows that are not empty, to judge the separator by. Quotes that belong to another one look
     * malformed, so this only stops there, and returns the fault.
     */
    public Optional<InvalidInputException> sample(Predicate<Row> visitor) {
        try {
            walk(row -> row.isEmpty() || visitor.test(row));
            return Optional.empty();
        } catch (InvalidInputException e) {
            return Optional.of(e);
        }
    }
}
