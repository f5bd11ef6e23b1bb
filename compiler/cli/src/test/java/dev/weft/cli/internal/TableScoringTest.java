package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scores the pipeline that {@code tests/fixtures/customer_model.py} wrote, of numbers, categories and text. */
class TableScoringTest {
    private static final Path MODEL = fixture("customers.onnx");
    private static final Path ROWS = fixture("customers.csv");

    @TempDir
    private Path folder;

    @Test
    void givesScikitLearnsScoresFromEitherFile() throws IOException {
        assertScores(Outcome.ofSuccess("run", MODEL, "--table", ROWS));
        assertScores(Outcome.ofSuccess("run", fixture("customers.weft"), "--table", ROWS));
    }

    @Test
    void knowsACategoryWhateverItsEncodingAndPadding() throws IOException {
        String rows = Files.readString(ROWS);
        String padded = Normalizer.normalize(rows.replace("Oslo", " Oslo "), Normalizer.Form.NFD);
        assertScores(Outcome.ofSuccess("run", MODEL, "--table", write(padded, StandardCharsets.UTF_16)));
        Path western = write(rows, Charset.forName("windows-1252"));
        Outcome.of("run", MODEL, "--table", western).assertRefused("line 3, column 4", "--encoding windows-1252");
        assertScores(Outcome.ofSuccess("run", MODEL, "--table", western, "--encoding", "windows-1252"));
    }

    @Test
    void countsTheCategoriesThatTheModelPassesOver() throws IOException {
        Path rows = write(Files.readString(ROWS).replace("Oslo", "OSLO"), StandardCharsets.UTF_8);
        assertThat(Outcome.ofSuccess("run", MODEL, "--table", rows).err().lines())
                .singleElement()
                .asString()
                .endsWith("line 2, column 4: 'OSLO' is no category that the model knows, like 1 more cell below it");
    }

    @Test
    void findsTheRowThatTheModelRefuses() throws IOException {
        Path rows = write(Files.readString(ROWS).replace("Oslo,basic", "Oslo,gold"), StandardCharsets.UTF_8);
        Path output = folder.resolve("scores.csv");
        Outcome.of("run", MODEL, "--table", rows, "--output", output)
                .assertRefused("line 10: ", "none of its categories", "does not know 'gold'" + System.lineSeparator());
        assertThat(output).doesNotExist();
    }

    @Test
    void aMatrixTakesTheColumnsThatItsModelNames() throws IOException {
        Path saved = folder.resolve("named.weft");
        Outcome.ofSuccess("convert", fixture("named-columns.onnx"), saved);
        Path rows = write("GRÖSSE (m),n,Tens,units\n3,7,2,1\n", StandardCharsets.UTF_8);
        assertThat(Outcome.ofSuccess("run", saved, "--table", rows).out().lines())
                .containsExactly("n,variable", "7,321.0");
        rows = write("x1,x2,x3,units,tens,größe m\n7,8,9,1,2,3\n", StandardCharsets.UTF_8);
        assertThat(Outcome.ofSuccess("run", saved, "--table", rows).out().lines())
                .containsExactly("x1,x2,x3,variable", "7,8,9,321.0");
        Outcome.of("run", saved, "--table", write("units,tens,n\n1,2,3\n", StandardCharsets.UTF_8))
                .assertRefused("input 'X': there is no column 'größe, m'");
    }

    @Test
    void otherCommandsKnowOfText() {
        assertThat(Outcome.ofSuccess("info", MODEL).out())
                .contains("text[city_dim0, 1]", "classes ['=gone' 'fidèle' 'unsure']");
        assertThat(Outcome.ofSuccess("explain", MODEL).out()).isNotEmpty();
        Outcome.of("run", MODEL).assertRefused("input 'city' is text", "--table");
    }

    private static void assertScores(Outcome outcome) throws IOException {
        List<String> actual = outcome.out().lines().toList();
        List<String> expected = Files.readAllLines(fixture("customer-scores.csv"));
        assertThat(actual)
                .hasSameSizeAs(expected)
                .startsWith(
                        "id,output_label,output_probability_=gone,output_probability_fidèle,output_probability_unsure");
        for (int line = 1; line < expected.size(); line++) {
            String[] got = actual.get(line).split(",");
            String[] wanted = expected.get(line).split(",");
            assertThat(got).startsWith("%04d".formatted(line - 1), wanted[0].replace("=", "'="));
            for (int column = 1; column < wanted.length; column++) {
                assertThat(Double.parseDouble(got[column + 1]))
                        .isCloseTo(Double.parseDouble(wanted[column]), within(1e-6));
            }
        }
    }

    private Path write(String rows, Charset encoding) throws IOException {
        return Files.writeString(folder.resolve("rows.csv"), rows, encoding);
    }

    private static Path fixture(String name) {
        return Path.of(URI.create(TableScoringTest.class.getResource(name).toString()));
    }
}
