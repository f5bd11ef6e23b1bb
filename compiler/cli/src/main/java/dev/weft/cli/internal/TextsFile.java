package dev.weft.cli.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads the file of {@code --texts}: a text on each line, or a JSON array of strings. */
final class TextsFile {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private TextsFile() {}

    static List<String> read(Path file, Consumer<String> notices) throws IOException {
        boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
        return ByteSource.read(file, source -> {
            String content = decode(source.readRest("the texts"));
            List<String> texts =
                    json ? strings(content) : lines(content, notice -> notices.accept(file + ": " + notice));
            if (texts.isEmpty()) {
                throw new InvalidInputException("holds no texts");
            }
            return texts;
        });
    }

    /** Reads a file as one text. */
    static String readWhole(Path file) throws IOException {
        return ByteSource.read(file, source -> decode(source.readRest("the text")));
    }

    private static String decode(byte[] bytes) {
        String content;
        try {
            content = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new InvalidInputException("is not UTF-8 text. Save it with that encoding.", e);
        }
        // English in UTF-16 is valid UTF-8, with a zero beside each letter.
        if (content.indexOf('\0') >= 0) {
            throw new InvalidInputException("holds a zero byte, as binary data and UTF-16 do. Save it as UTF-8 text.");
        }
        return content.startsWith(BYTE_ORDER_MARK) ? content.substring(1) : content;
    }

    /** A blank line before the last text is a text too, so that the results keep the numbers of the lines. */
    private static List<String> lines(String content, Consumer<String> notices) {
        List<String> lines = new ArrayList<>(content.lines().toList());
        while (!lines.isEmpty() && lines.get(lines.size() - 1).isBlank()) {
            lines.remove(lines.size() - 1);
        }
        IntStream.range(0, lines.size())
                .filter(index -> lines.get(index).isBlank())
                .findFirst()
                .ifPresent(
                        index -> notices.accept("line " + (index + 1) + " is blank. Each such line counts as a text."));
        return lines;
    }

    private static List<String> strings(String content) throws IOException {
        List<String> texts = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(content)) {
            boolean isArray = parser.nextToken() == JsonToken.START_ARRAY;
            while (isArray && parser.nextToken() == JsonToken.VALUE_STRING) {
                texts.add(parser.getText());
            }
            if (!parser.hasToken(JsonToken.END_ARRAY) || parser.nextToken() != null) {
                throw new InvalidInputException("must be one JSON array of strings, but line "
                        + parser.currentLocation().getLineNr() + " has something else");
            }
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new InvalidInputException("is not valid JSON" + line + ": " + Text.quote(e.getOriginalMessage()), e);
        }
        return texts;
    }
}
