package dev.weft.samples.finetune;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class FineTuneTest {
    @TempDir
    Path folder;

    private final List<String> notices = new ArrayList<>();

    @Test
    void readsATableAsSpreadsheetsSaveIt() throws IOException {
        List<LabelledText> rows = List.of(new LabelledText("a, \"b\";\nc", "x"), new LabelledText("café", "y"));
        Path file = folder.resolve("rows.csv");
        Files.writeString(
                file, "\ufeff;Text;Label\r\n0;\"a, \"\"b\"\";\nc\";x\r\n1;café; y\r\n2;unlabelled;\r\n;;\r\n");
        assertThat(read(file)).isEqualTo(rows);
        assertThat(notices).singleElement().asString().endsWith("a text or a label: 1");
        assertThat(read(Files.writeString(file, "label\ttext\ny\tcafé\n", UTF_16)))
                .containsExactly(rows.get(1));
        assertThat(read(Files.writeString(file, "sep=:\ntext:label\ncafé:y\n"))).containsExactly(rows.get(1));
        assertThat(read(Files.writeString(file, "No., if any;text;label\n1;café;y\n")))
                .containsExactly(rows.get(1));

        assertThatThrownBy(() -> read(Files.writeString(file, "text,label\ncafé,y\n", ISO_8859_1)))
                .hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> read(Files.writeString(file, "text,label\nwell, no,y\n")))
                .hasMessageContaining("line 2 has 3 cells");
        assertThatThrownBy(() -> read(Files.writeString(file, "review,label\nfine,y\n")))
                .hasMessageContaining("Choose one with --text");
    }

    @Test
    void learnsAndExports() throws IOException {
        Path data =
                Files.writeString(folder.resolve("rows.csv"), "text,label\n" + "a a a,first\nb c,second\n".repeat(20));
        Path model = Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders/distilbert");
        Path export = folder.resolve("tuned");
        StringWriter printed = new StringWriter();
        int status = new CommandLine(new FineTune())
                .setOut(new PrintWriter(printed, true))
                .execute(
                        "--data=" + data,
                        "--model=" + model,
                        "--export=" + export,
                        "--lora=2",
                        "--learning-rate=0.03",
                        "--epochs=25");
        assertThat(status).isZero();
        assertThat(printed.toString()).contains("100%", "validation accuracy 1.0000 on 4 texts");
        assertThat(export.resolve("onnx/model.onnx")).isNotEmptyFile();
        assertThat(export.resolve("adapter/adapter_config.json")).isNotEmptyFile();
    }

    private List<LabelledText> read(Path file) throws IOException {
        return LabelledText.read(file, "text", "label", notices::add);
    }
}
