package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged models, loaded in a JVM with a 256 MB heap, give a graph or a refusal and nothing else. */
class MutationTest {
    private static final int MUTANTS_PER_MODEL = 150;
    private static final byte[] TELLING_BYTES = {0, 1, 2, 3, 7, 0x7f, (byte) 0x80, (byte) 0xff};
    private static final byte[] LARGE_VARINT = {-1, -1, -1, -1, 7};

    @Test
    void survivesSeededMutations(@TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MutationTest.class.getName(),
                        folder.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("finished").isTrue();
        } finally {
            process.destroyForcibly();
        }
        // A mutant that loads may log a warning on the way.
        assertThat(Files.readString(log)).containsPattern("(?m)^[1-9]\\d{2,} loaded, [1-9]\\d{2,} refused\\R");
    }

    /** Takes a scratch folder. */
    public static void main(String[] args) throws IOException {
        Map<String, byte[]> models = new LinkedHashMap<>(OperatorsTest.models());
        for (String resource : List.of("fused-operators.txt", "quantised-operators.txt", "block-operators.txt")) {
            OperatorsTest.models(resource)
                    .forEach((title, model) -> models.putIfAbsent(title.split(" \\{", 2)[0], model));
        }
        models.put(
                "an export", Files.readAllBytes(ExportedModelsTest.miniatures().resolve("llama-dynamo.onnx")));
        models.put(
                "functions and branches",
                new ModelText(18)
                        .function("F", "slope=.5", "y = LeakyRelu(x) alpha=@slope")
                        .subgraph("g", "t = local.F(x) slope=2.; out t")
                        .main("in x f32[n]; const c bool[] 1; y = If(c) then_branch=&g else_branch=&g; out y"));
        models.put(
                "a loop",
                new ModelText(18)
                        .subgraph("g", "in i i64[]; in go bool[]; in v f32[n]; w = Add(v,x); out go w w")
                        .main("in x f32[n]; const most i64[] 3; y,each = Loop(most,_,x) body=&g; out y each"));
        Path file = Path.of(args[0], "mutant.onnx");
        int loaded = 0;
        for (Map.Entry<String, byte[]> model : models.entrySet()) {
            Random random = new Random(model.getKey().hashCode());
            for (int i = 0; i < MUTANTS_PER_MODEL; i++) {
                byte[] mutant = mutate(model.getValue(), random);
                try {
                    Graph unused = i % 4 == 0
                            ? Onnx.load(Files.write(file, mutant))
                            : Onnx.load(new ByteArrayInputStream(mutant));
                    loaded++;
                } catch (InvalidInputException refusal) {
                    assertThat(refusal).message().isNotBlank();
                } catch (RuntimeException | Error e) {
                    throw new AssertionError("mutant " + i + " of '" + model.getKey() + "'", e);
                }
            }
        }
        System.out.println(loaded + " loaded, " + (models.size() * MUTANTS_PER_MODEL - loaded) + " refused");
    }

    static byte[] mutate(byte[] model, Random random) {
        byte[] mutant = model.clone();
        do {
            int at = random.nextInt(mutant.length);
            int room = mutant.length - at;
            switch (random.nextInt(6)) {
                case 0 -> mutant[at] = (byte) (mutant[at] ^ (1 << random.nextInt(8)));
                case 1 -> mutant[at] = TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
                case 2 -> System.arraycopy(LARGE_VARINT, 0, mutant, at, Math.min(room, LARGE_VARINT.length));
                case 3 -> System.arraycopy(mutant, at, mutant, random.nextInt(at + 1), Math.min(room, 8));
                default -> mutant[at] = (byte) (mutant[at] + random.nextInt(5) - 2);
            }
        } while (random.nextInt(3) == 0);
        return random.nextInt(20) == 0 ? Arrays.copyOf(mutant, random.nextInt(mutant.length)) : mutant;
    }
}
