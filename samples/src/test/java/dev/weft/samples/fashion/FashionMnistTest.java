package dev.weft.samples.fashion;

import static dev.weft.array.DType.U8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.WeftFile;
import dev.weft.samples.internal.Sample;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class FashionMnistTest {
    private static final String IMAGES = "t10k-images-idx3-ubyte";
    private static final String LABELS = "t10k-labels-idx1-ubyte";

    @TempDir
    Path folder;

    @Test
    void theShippedClassifierKnowsItsImages() {
        assertThat(run(new Classify()).lines().filter(line -> line.contains("%") && line.contains("(")))
                .hasSize(3)
                .allMatch(line -> line.matches(".*\\(right\\).*\\(right\\)"));
    }

    @Test
    void trainingLearnsAnEasyTaskAndExportsIt() throws IOException {
        byte[] labels = new byte[40];
        byte[] images = new byte[40 * 28 * 28];
        for (int i = 0; i < labels.length; i++) {
            labels[i] = (byte) (i % 4);
            int stripe = (i * 28 + 7 * labels[i]) * 28;
            Arrays.fill(images, stripe, stripe + 7 * 28, (byte) 200);
        }
        Files.write(folder.resolve(IMAGES), idx(images, 40, 28, 28));
        Files.write(folder.resolve(LABELS), idx(labels, 40));
        Files.write(folder.resolve("train-images-idx3-ubyte.gz"), gzip(idx(images, 40, 28, 28)));
        Files.write(folder.resolve("train-labels-idx1-ubyte.gz"), gzip(idx(labels, 40)));
        Path model = folder.resolve("model.weft");

        assertThat(run(new FashionMnist(), "--data", folder.toString(), "--batch-size=8", "--export", model.toString()))
                .isEqualToIgnoringNewLines("test accuracy: 1.0000");
        assertThat(WeftFile.read(model).outputNames()).containsExactly("label", "probabilities");
    }

    @Test
    void eachEpochVisitsEveryImageInAnOrderThatItsNumberDecides() {
        NdArray numbers = NdArray.of(U8, new byte[] {0, 1, 2, 3, 4, 5, 6, 7}, 8);
        LabelledImages data = new LabelledImages(NdArray.zeros(U8, 8, 28, 28), numbers);
        Batches batches = new Batches(data, 8, 0);
        long[] first = batches.apply(0).get("labels").toLongArray();
        long[] second = batches.apply(1).get("labels").toLongArray();
        assertThat(second).containsExactlyInAnyOrder(numbers.toLongArray()).isNotEqualTo(first);
        assertThat(new Batches(data, 8, 0).apply(1).get("labels").toLongArray()).isEqualTo(second);
    }

    @Test
    void badDataIsRefused() throws IOException {
        refuses("--data");
        Files.write(folder.resolve(LABELS), idx(new byte[] {10}, 1));
        byte[] image = idx(new byte[784], 1, 28, 28);
        refuses(idx(new byte[1], 1), "not an IDX file");
        refuses(idx(new byte[9], 1000, 28, 28), "cut short");
        refuses(Arrays.copyOf(gzip(image), 20), "cut short");
        refuses(Arrays.copyOf(image, image.length + 1), "longer than");
        refuses(idx(new byte[0], -1, -1, -1), "1 GiB");
        refuses(idx(new byte[4], 1, 2, 2), "28 x 28");
        refuses(image, "0 to 9");
    }

    private void refuses(byte[] images, String message) throws IOException {
        Files.write(folder.resolve(IMAGES), images);
        refuses(message);
    }

    private void refuses(String message) {
        assertThatThrownBy(() -> LabelledImages.read(folder, "t10k"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    private static String run(Sample sample, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = new CommandLine(sample)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args);
        assertThat(code).as(err::toString).isZero();
        return out.toString();
    }

    private static byte[] idx(byte[] data, int... shape) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0x0800 + shape.length);
        for (int length : shape) {
            out.writeInt(length);
        }
        out.write(data);
        return bytes.toByteArray();
    }

    private static byte[] gzip(byte[] data) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(data);
        }
        return bytes.toByteArray();
    }
}
