package dev.weft.text.internal.tokenizer;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads a tokenizer's plain-text files. */
final class TextFiles {
    private TextFiles() {}

    /** Returns a file's text without a byte-order mark, and with every line ended by LF alone. */
    static String read(Path file) throws IOException {
        try {
            String text = Files.readString(file).replace("\r\n", "\n");
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new InvalidInputException(file + " is not UTF-8. Download the file again.", e);
        }
    }

    /** Returns a file's lines. Only LF ends one, since a token may be any other character. */
    static List<String> lines(Path file) throws IOException {
        List<String> lines = List.of(read(file).split("\n", -1));
        return lines.get(lines.size() - 1).isEmpty() ? lines.subList(0, lines.size() - 1) : lines;
    }
}
