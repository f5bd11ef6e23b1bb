package dev.weft.cuda.internal.emit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** C source under construction. Lines are indented by their braces. */
final class Code {
    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final Pattern COMMENT_OR_STRING = Pattern.compile("//.*|\".*?\"");

    /** A line that {@code declares} a name is left out if nothing uses the name. */
    private record Line(String text, @Nullable String declares) {}

    private final List<Line> lines = new ArrayList<>();

    /** Replaces each {@code $} in the template with the next value. */
    static String fill(String template, Object... values) {
        String[] pieces = template.split("\\$", -1);
        if (pieces.length != values.length + 1) {
            throw new IllegalArgumentException(values.length + " values for " + template);
        }
        StringBuilder filled = new StringBuilder(pieces[0]);
        for (int i = 0; i < values.length; i++) {
            filled.append(values[i]).append(pieces[i + 1]);
        }
        return filled.toString();
    }

    /** Returns the names, keywords and numbers in some C. */
    static Set<String> words(String code) {
        return WORD.matcher(COMMENT_OR_STRING.matcher(code).replaceAll(""))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    /** Adds one or more lines, after {@link #fill}. */
    void add(String template, Object... values) {
        fill(template, values).lines().forEach(line -> lines.add(new Line(line.strip(), null)));
    }

    /** Declares an index, if the rest of the block turns out to use it. */
    void offerIndex(String name, String value) {
        lines.add(new Line(fill("const idx $ = $;", name, value), name));
    }

    /** Starts a paragraph with a comment. */
    void paragraph(String comment) {
        add("\n// $", comment);
    }

    /** Opens a loop that the compiler unrolls, so that arrays indexed by its counter stay in registers. */
    void openUnrolled(String counter, Object count) {
        add("#pragma unroll\nfor (int $ = 0; $ < $; $++) {", counter, counter, count, counter);
    }

    void close() {
        add("}");
    }

    @Override
    public String toString() {
        // Going backwards, each open block knows the words that follow in it.
        Deque<Set<String>> blocks = new ArrayDeque<>(List.of(new HashSet<>()));
        Deque<String> kept = new ArrayDeque<>();
        for (int i = lines.size() - 1; i >= 0; i--) {
            Line line = lines.get(i);
            String text = line.text();
            if (line.declares() != null && !blocks.element().contains(line.declares())) {
                continue;
            }
            if (text.endsWith("{")) {
                Set<String> within = blocks.pop();
                blocks.element().addAll(within);
            }
            blocks.element().addAll(words(text));
            blocks.element().remove(line.declares());
            kept.push((text.isEmpty() ? "" : "    ".repeat(blocks.size() - 1)) + text + "\n");
            if (text.startsWith("}")) {
                blocks.push(new HashSet<>());
            }
        }
        return String.join("", kept);
    }
}
