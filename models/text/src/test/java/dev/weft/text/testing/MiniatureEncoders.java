package dev.weft.text.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.array.NdArray;
import dev.weft.text.TaggedText;
import dev.weft.text.internal.folder.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The tiny models of tests/fixtures/encoders.py, and what Hugging Face's libraries make of them. */
public final class MiniatureEncoders {
    private static final Path ROOT =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders");
    private static final Config EXPECTED = readExpected();

    public static final String QUERY = EXPECTED.get("query").asString();

    /** The second is empty, and the last is longer than any of the models takes. */
    public static final List<String> TEXTS =
            EXPECTED.get("texts").elements().stream().map(Config::asString).toList();

    private MiniatureEncoders() {}

    public static Path folder(String name) {
        return ROOT.resolve(name);
    }

    /** Copies a model into an empty folder, to be changed there. */
    public static Path copy(String name, Path target) throws IOException {
        try (Stream<Path> files = Files.walk(folder(name))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = target.resolve(folder(name).relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        return target;
    }

    /** Replaces a piece of a file, which must be there. */
    public static void edit(Path file, String piece, String replacement) throws IOException {
        String text = Files.readString(file);
        assertThat(text).contains(piece);
        Files.writeString(file, text.replace(piece, replacement));
    }

    public static float[][] expected(String model, String result) {
        return rows(EXPECTED.get(model).get(result));
    }

    public static float[][] rows(Config matrix) {
        return matrix.elements().stream()
                .map(row ->
                        row.elements().stream().mapToDouble(Config::asDouble).toArray())
                .map(row -> NdArray.of(row, row.length).toFloatArray())
                .toArray(float[][]::new);
    }

    /** Returns the logits of all the tokens of a text, one token after another. */
    public static float[] logits(TaggedText text) {
        FloatBuffer joined = FloatBuffer.allocate(text.tags().stream()
                .mapToInt(tag -> tag.classification().logits().length)
                .sum());
        text.tags().forEach(tag -> joined.put(tag.classification().logits()));
        return joined.array();
    }

    public static void assertClose(float[][] actual, float[][] expected, float tolerance) {
        assertThat(actual.length).isEqualTo(expected.length);
        for (int row = 0; row < expected.length; row++) {
            assertThat(actual[row]).as("text %d", row).containsExactly(expected[row], within(tolerance));
        }
    }

    private static Config readExpected() {
        try {
            return Config.read(ROOT.resolve("expected.json"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
