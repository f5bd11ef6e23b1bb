package dev.weft.text;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.io.Npy;
import dev.weft.io.Safetensors;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.nn.Lora;
import dev.weft.nn.Mode;
import dev.weft.onnx.OnnxLayer;
import dev.weft.optim.Adam;
import dev.weft.text.testing.MiniatureDecoders;
import dev.weft.text.testing.MiniatureEncoders;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Weft saves a model and an adapter, and PyTorch loads them. Then both train, and must have the same losses. */
class FineTuningTest {
    private static final List<String> LABELS = List.of("x", "y", "z");
    private static final List<String> TEXTS = List.of(
            "A cat sleeps.",
            "Tax is due in April, as every year.",
            "No",
            "The kitten is napping",
            "Rain fell all day long");
    private static final NdArray IDS =
            NdArray.of(IntStream.range(0, 24).mapToLong(i -> i * i % 11).toArray(), 2, 12);
    private static final Run DECODING = new Run(Collections.nCopies(3, Map.of("input_ids", IDS, "labels", IDS)), 1e-3);
    private static final long SEED = 7;

    @TempDir
    Path jobs;

    /** By the name of the job, and after a colon by what else was trained as that job is. */
    private final Map<String, double[]> losses = new LinkedHashMap<>();

    private record Run(List<Map<String, NdArray>> batches, double rate) {}

    private interface Objective extends BiFunction<Map<String, Tensor>, Tensor, Tensor0> {}

    /** MiniLM's ONNX file under the head that BERT has. */
    private static final class Imported extends Layer {
        final OnnxLayer encoder;
        final Linear<?, ?> pooler = child("bert.pooler.dense", new Linear<>(384, 384, Initializer.seeded(0)));
        final Linear<?, ?> head = child("classifier", new Linear<>(384, LABELS.size(), Initializer.seeded(0)));

        Imported(Path file, Path start) throws IOException {
            encoder = child("bert", OnnxLayer.of(file));
            pooler.loadPart(start, name -> name.replace("bert.pooler.dense.", ""));
            head.loadPart(start, name -> name.replace("classifier.", ""));
        }

        Tensor0 loss(Map<String, Tensor> inputs, Tensor labels) {
            Tensor first = encoder.forward(inputs).get("last_hidden_state").select(1, 0);
            return Losses.crossEntropy(head.forward(pooler.forward(first).tanh()), labels);
        }
    }

    @BeforeEach
    void requirePython() {
        assumeTrue(
                System.getenv("WEFT_PYTHON") != null, "needs WEFT_PYTHON, with the packages of .ci/requirements.txt");
    }

    @Test
    void miniLmFromItsFolderAndFromItsOnnxFile() throws Exception {
        Path folder = RealModels.folder("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors");
        Path onnx =
                RealModels.folder("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx").resolve("onnx/model.onnx");
        for (String job : List.of("full", "lora")) {
            TrainableEncoder model = TrainableEncoder.forTexts(folder, LABELS, Initializer.seeded(0));
            Lora lora = job.equals("lora") ? new Lora(8).alpha(16).targets("query", "value") : null;
            Run run = new Run(batches(model, 20), lora == null ? 5e-5 : 1e-3);
            trainEncoder(job, model, lora, run);

            Imported imported = new Imported(onnx, jobs.resolve(job + "/model"));
            if (lora != null) {
                Lora.load(imported, jobs.resolve(job + "/adapter"));
            }
            losses.put(job + ":onnx", train(imported, imported::loss, run));
        }
        compare();
    }

    @Test
    void eachArchitecture(@TempDir Path scratch) throws Exception {
        for (String name : List.of("roberta", "mpnet", "distilbert", "modernbert", "modernbert-mean")) {
            TrainableEncoder model =
                    TrainableEncoder.forTexts(MiniatureEncoders.folder(name), LABELS, Initializer.seeded(0));
            trainEncoder(
                    name,
                    model,
                    name.equals("modernbert") ? new Lora(2).targets("Wqkv", "Wi") : null,
                    new Run(batches(model, 3), 1e-3));
        }
        for (String name : List.of("gpt2", "gemma3", "mistral", "qwen3")) {
            TrainableDecoder model = decoder(name, scratch);
            save(name, model, name.equals("gpt2") || name.equals("qwen3") ? new Lora(2).alpha(5) : null, DECODING);
            losses.put(name, train(model, (inputs, labels) -> model.loss(inputs, Mode.EVALUATION), DECODING));
        }
        compare();
    }

    /** PyTorch is given Weft's random numbers, so the place, the rate and the scale of every dropout must agree. */
    @Test
    void withDropout(@TempDir Path scratch) throws Exception {
        for (String name : List.of("bert", "roberta", "mpnet", "distilbert")) {
            TrainableEncoder model =
                    TrainableEncoder.forTexts(MiniatureEncoders.folder(name), LABELS, Initializer.seeded(0));
            Run run = new Run(batches(model, 3), 1e-2);
            save(name, model, name.equals("roberta") ? new Lora(2).dropout(0.3).targets("value") : null, run);
            trainWithDropout(
                    name,
                    model,
                    (inputs, labels) -> Losses.crossEntropy(model.forward(inputs, Mode.TRAINING), labels),
                    run);
        }
        TrainableDecoder gpt = decoder("gpt2", scratch);
        save("gpt2", gpt, new Lora(2).alpha(5).dropout(0.3), DECODING);
        trainWithDropout("gpt2", gpt, (inputs, labels) -> gpt.loss(inputs, Mode.TRAINING), DECODING);
        compare();
    }

    private static TrainableDecoder decoder(String name, Path scratch) throws IOException {
        Path folder = MiniatureDecoders.edited(name, "{", "{", Files.createDirectory(scratch.resolve(name)));
        Files.copy(MiniatureEncoders.folder("bert/tokenizer.json"), folder.resolve("tokenizer.json"));
        return TrainableDecoder.pretrained(folder);
    }

    /** Another graph that draws in the same order gets the same numbers. */
    private void trainWithDropout(String job, Layer model, Objective objective, Run run) throws IOException {
        Graph training = step(model, objective, run);
        Graph drawing = new Graph();
        Map<Integer, Long> counts = new TreeMap<>();
        for (Node node : ((IrGraph) training.source()).nodes()) {
            if (node.op() instanceof Op.Random random) {
                counts.put(random.stream(), node.type().count().constant());
            }
        }
        for (int stream = 0; stream <= Collections.max(counts.keySet()); stream++) {
            drawing.output(Integer.toString(stream), drawing.uniform(F32, counts.getOrDefault(stream, 1L)));
        }
        Map<String, NdArray> draws = new HashMap<>();
        try (Program program = drawing.compile(Device.cpu(), SEED)) {
            for (int step = 0; step < run.batches().size(); step++) {
                Map<String, NdArray> drawn = program.run(Map.of());
                counts.keySet()
                        .forEach(stream -> draws.put(Integer.toString(draws.size()), drawn.get(stream.toString())));
            }
        }
        assertThat(draws.values()).doesNotHaveDuplicates();
        Safetensors.write(jobs.resolve(job + "/draws.safetensors"), draws);
        losses.put(job, train(training, run));
    }

    private void trainEncoder(String job, TrainableEncoder model, Lora lora, Run run) throws IOException {
        save(job, model, lora, run);
        losses.put(
                job,
                train(
                        model,
                        (inputs, labels) -> Losses.crossEntropy(model.forward(inputs, Mode.EVALUATION), labels),
                        run));
    }

    private static List<Map<String, NdArray>> batches(TrainableModel model, int steps) {
        return IntStream.range(0, steps)
                .mapToObj(step -> {
                    int[] rows = IntStream.range(step, step + 4)
                            .map(i -> i % TEXTS.size())
                            .toArray();
                    Map<String, NdArray> batch =
                            model.batch(Arrays.stream(rows).mapToObj(TEXTS::get).toList(), 12);
                    batch.put(
                            "labels",
                            NdArray.of(Arrays.stream(rows).mapToLong(i -> i % 3).toArray(), rows.length));
                    return batch;
                })
                .toList();
    }

    private void save(String name, TrainableModel model, Lora lora, Run run) throws IOException {
        Path job = jobs.resolve(name);
        model.save(job.resolve("model"));
        if (lora != null) {
            lora.applyTo(model, Initializer.seeded(1)).save(job.resolve("adapter"));
        }
        Map<String, NdArray> stacked = new HashMap<>(Map.of("rate", NdArray.scalar(run.rate())));
        run.batches().get(0).forEach((input, first) -> {
            long[] all = run.batches().stream()
                    .flatMapToLong(batch -> Arrays.stream(batch.get(input).toLongArray()))
                    .toArray();
            int steps = run.batches().size();
            stacked.put(
                    input,
                    first.rank() == 1
                            ? NdArray.of(all, steps, first.dim(0))
                            : NdArray.of(all, steps, first.dim(0), first.dim(1)));
        });
        Safetensors.write(job.resolve("batches.safetensors"), stacked);
    }

    private static double[] train(Layer model, Objective objective, Run run) {
        return train(step(model, objective, run), run);
    }

    private static Graph step(Layer model, Objective objective, Run run) {
        Graph g = new Graph();
        Map<String, Tensor> inputs = new HashMap<>();
        run.batches().get(0).forEach((name, array) -> inputs.put(name, g.input(name, I64, array.shape())));
        Tensor labels = inputs.remove("labels");
        Tensor0 loss = objective.apply(inputs, labels);
        new Adam(run.rate())
                .decoupledWeightDecay(0.01)
                .build(model.parameters())
                .minimize(loss);
        g.output("loss", loss);
        return g;
    }

    private static double[] train(Graph graph, Run run) {
        try (Program step = graph.compile(Device.cpu(), SEED)) {
            return run.batches().stream()
                    .mapToDouble(batch -> step.run(batch).get("loss").getDouble(0))
                    .toArray();
        }
    }

    private void compare() throws IOException, InterruptedException {
        Path results = PythonOracle.run("tests/fixtures/fine_tuning.py", jobs);
        SoftAssertions softly = new SoftAssertions();
        for (Map.Entry<String, double[]> found : losses.entrySet()) {
            double[] expected = Npy.read(results.resolve(found.getKey().split(":", -1)[0] + ".npy"))
                    .toDoubleArray();
            System.out.printf(
                    "%s: from %.4f to %.4f, within %.1e of PyTorch%n",
                    found.getKey(),
                    expected[0],
                    expected[expected.length - 1],
                    IntStream.range(0, expected.length)
                            .mapToDouble(i -> Math.abs(expected[i] - found.getValue()[i]))
                            .max()
                            .orElseThrow());
            softly.assertThat(found.getValue()).as(found.getKey()).containsExactly(expected, within(1e-4));
        }
        assertThat(losses).isNotEmpty();
        softly.assertAll();
    }
}
