package dev.weft.cuda.internal.emit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The device functions and types in a {@code .cuh} resource. A kernel's file has only those that it needs. */
final class Helpers {
    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final Pattern COMMENT_OR_STRING = Pattern.compile("//.*|\".*?\"");

    /** What any kernel may use. */
    static final Helpers COMMON = new Helpers("helpers.cuh");

    private final List<Section> sections;

    private record Section(String name, String text, Set<String> uses) {}

    Helpers(String resource) {
        sections = read(resource);
    }

    /** Returns the definitions that the code needs, each after those that it needs itself. */
    String neededBy(String code) {
        Set<String> needed = new HashSet<>(words(code));
        Deque<String> definitions = new ArrayDeque<>();
        for (int i = sections.size() - 1; i >= 0; i--) {
            Section section = sections.get(i);
            if (needed.contains(section.name())) {
                needed.addAll(section.uses());
                definitions.addFirst(section.text());
            }
        }
        return String.join("", definitions);
    }

    /** Returns the names, keywords and numbers in some C. */
    private static Set<String> words(String code) {
        return WORD.matcher(COMMENT_OR_STRING.matcher(code).replaceAll(""))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    private static List<Section> read(String resource) {
        try (InputStream in = Objects.requireNonNull(Helpers.class.getResourceAsStream(resource))) {
            return Pattern.compile("(?m)^//: ")
                    .splitAsStream(new String(in.readAllBytes(), StandardCharsets.UTF_8))
                    .skip(1)
                    .map(section -> section.split("\n", 2))
                    .map(parts -> new Section(parts[0], parts[1], words(parts[1])))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
