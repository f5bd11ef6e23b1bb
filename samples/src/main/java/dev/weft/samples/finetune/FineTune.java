package dev.weft.samples.finetune;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Initializer;
import dev.weft.nn.Lora;
import dev.weft.nn.LoraAdapter;
import dev.weft.nn.Mode;
import dev.weft.onnx.Onnx;
import dev.weft.optim.Adam;
import dev.weft.optim.LearningRateSchedule;
import dev.weft.optim.Optimizer;
import dev.weft.samples.internal.DeviceChoice;
import dev.weft.samples.internal.ProgressBar;
import dev.weft.samples.internal.Sample;
import dev.weft.shape.Shape;
import dev.weft.text.TextClassifier;
import dev.weft.text.TrainableEncoder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Trains a pretrained encoder, under a new head, on a table of texts and labels. */
@Command(
        name = "fine-tune",
        description = "Train a pretrained encoder on a CSV of texts and labels, score it, and export it.",
        showDefaultValues = true,
        footer = "%nTo get the default model, run: hf download " + FineTune.USUAL_MODEL)
public final class FineTune implements Sample {
    static final String USUAL_MODEL = "sentence-transformers/all-MiniLM-L6-v2";

    private static final String LABELS = "labels";
    private static final int HELD_OUT_ONE_IN = 10;
    private static final int WARM_UP_ONE_IN = 10;

    @Option(
            names = "--data",
            required = true,
            paramLabel = "CSV",
            description = "A table whose first row names its columns.")
    private @Nullable Path data;

    @Option(
            names = "--validation",
            paramLabel = "CSV",
            description = "The table to score on. Default: a tenth of the data.")
    private @Nullable Path validation;

    @Option(names = "--text", paramLabel = "COLUMN", description = "The column of texts.")
    private String textColumn = "text";

    @Option(names = "--label", paramLabel = "COLUMN", description = "The column of labels.")
    private String labelColumn = "label";

    @Option(names = "--model", paramLabel = "DIR", description = "A model's folder, or its name in the hub's cache.")
    private Path pretrained = Path.of(USUAL_MODEL);

    @Option(names = "--export", paramLabel = "DIR", description = "A new folder for the model, with onnx/model.onnx.")
    private Path export = Path.of("fine-tuned");

    @Option(names = "--epochs", paramLabel = "N", description = "Passes over the data.")
    private int epochs = 3;

    @Option(names = "--batch-size", paramLabel = "N", description = "Texts in a step.")
    private int batchSize = 16;

    @Option(names = "--max-tokens", paramLabel = "N", description = "Where to cut a text for training and scoring.")
    private int maxTokens = 128;

    @Option(
            names = "--learning-rate",
            paramLabel = "X",
            description = "The peak rate. Default: 5e-5, or 5e-4 with --lora.")
    private @Nullable Double peakRate;

    @Option(names = "--lora", paramLabel = "RANK", description = "Train only the head and an adapter of this rank.")
    private @Nullable Integer rank;

    @Option(names = "--lora-dropout", paramLabel = "X", description = "The share of its inputs that the adapter drops.")
    private double loraDropout;

    @Option(names = "--seed", paramLabel = "N", description = "Decides the head, the order and the dropout.")
    private long seed;

    @Mixin
    private DeviceChoice deviceOptions = new DeviceChoice();

    @Spec
    private @Nullable CommandSpec spec;

    /** For {@link java.util.ServiceLoader}. */
    public FineTune() {}

    @Override
    public Integer call() throws IOException {
        requireOptions();
        Random random = new Random(seed);
        List<LabelledText> training = read(Objects.requireNonNull(data));
        List<String> labels = labelsOf(training);
        Collections.shuffle(training, random);
        List<LabelledText> scored = validation == null ? holdOut(training) : read(validation);
        if (scored.isEmpty()) {
            throw new InvalidInputException(validation + " has no rows to score on");
        }

        Initializer initializer = Initializer.seeded(seed);
        TrainableEncoder model = TrainableEncoder.forTexts(pretrained, labels, initializer);
        LoraAdapter adapter = rank == null
                ? null
                : new Lora(rank).alpha(2.0 * rank).dropout(loraDropout).applyTo(model, initializer);
        Files.createDirectories(export);
        out().printf("training on %d texts with %d labels%n", training.size(), labels.size());
        train(model, training, labels, random);

        if (adapter != null) {
            adapter.save(export.resolve("adapter"));
            adapter.merge();
        }
        model.save(export);
        Graph serving = new Graph();
        serving.output("logits", model.forward(model.inputs(serving), Mode.EVALUATION));
        Onnx.save(Files.createDirectories(export.resolve("onnx")).resolve("model.onnx"), serving);
        out().printf(
                        Locale.ROOT,
                        "validation accuracy %.4f on %d texts%n",
                        accuracy(scored, length(model)),
                        scored.size());
        out().println("exported to " + export);
        return 0;
    }

    /** AdamW with clipping, at a rate that rises and then falls linearly, as transformers' Trainer has it. */
    private void train(TrainableEncoder model, List<LabelledText> examples, List<String> labels, Random random) {
        double peak = peakRate != null ? peakRate : rank == null ? 5e-5 : 5e-4;
        long steps = (long) epochs * ((examples.size() - 1) / batchSize + 1);
        Optimizer optimizer = new Adam(peak)
                .schedule(LearningRateSchedule.linear(steps / WARM_UP_ONE_IN, steps))
                .decoupledWeightDecay(0.01)
                .decayOnly(name -> name.endsWith("weight")
                        && !name.toLowerCase(Locale.ROOT).contains("norm"))
                .clipGlobalNorm(1)
                .build(model.parameters());
        Graph g = new Graph();
        Tensor logits = model.forward(model.inputs(g), Mode.TRAINING);
        Tensor wanted = g.input(LABELS, I64, Shape.of(logits.shape().dim(0)));
        Tensor0 loss = Losses.crossEntropy(logits, wanted);
        optimizer.minimize(loss);
        g.output("loss", loss);
        g.output("accuracy", logits.argmax(-1).eq(wanted).cast(F32).mean());

        ProgressBar bar = new ProgressBar(out(), batchSize);
        bar.start(0, steps);
        try (Program step = g.compile(deviceOptions.device(), seed)) {
            for (int epoch = 0; epoch < epochs; epoch++) {
                Collections.shuffle(examples, random);
                for (int start = 0; start < examples.size(); start += batchSize) {
                    List<LabelledText> batch =
                            examples.subList(start, start + Math.min(batchSize, examples.size() - start));
                    Map<String, NdArray> results = step.run(arrays(model, batch, labels));
                    bar.advance(number(results, "loss"), number(results, "accuracy"));
                }
            }
        }
    }

    private Map<String, NdArray> arrays(TrainableEncoder model, List<LabelledText> batch, List<String> labels) {
        Map<String, NdArray> arrays = model.pad(batch.stream()
                .map(row -> model.encode(row.text(), length(model)))
                .toList());
        long[] numbers = batch.stream()
                .mapToLong(row -> Collections.binarySearch(labels, row.label()))
                .toArray();
        arrays.put(LABELS, NdArray.of(numbers, numbers.length));
        return arrays;
    }

    /** Scores the exported folder, as whoever serves it will load it. */
    private double accuracy(List<LabelledText> examples, int length) throws IOException {
        try (TextClassifier classifier = TextClassifier.load(export, deviceOptions.device())) {
            List<TextClassifier.Result> results = classifier
                    .withMaxTokens(length)
                    .classify(examples.stream().map(LabelledText::text).toList());
            return IntStream.range(0, examples.size())
                    .map(i -> results.get(i).label().equals(examples.get(i).label()) ? 1 : 0)
                    .average()
                    .orElseThrow();
        }
    }

    private void requireOptions() throws IOException {
        if (epochs < 1 || batchSize < 1) {
            throw new InvalidInputException("--epochs and --batch-size must be at least 1");
        }
        if (Files.exists(export)) {
            try (Stream<Path> files = Files.isDirectory(export) ? Files.list(export) : Stream.of(export)) {
                if (files.findAny().isPresent()) {
                    throw new InvalidInputException(
                            export + " is in use. Remove it, or name another folder with --export.");
                }
            }
        }
    }

    private List<String> labelsOf(List<LabelledText> examples) {
        List<String> labels =
                examples.stream().map(LabelledText::label).distinct().sorted().toList();
        if (labels.size() < 2 || labels.size() == examples.size()) {
            throw new InvalidInputException(data + " has " + labels.size() + " labels in " + examples.size()
                    + " rows. Training needs two or more, and rows that share them: check --label.");
        }
        return labels;
    }

    private static List<LabelledText> holdOut(List<LabelledText> examples) {
        List<LabelledText> last =
                examples.subList(examples.size() - Math.max(1, examples.size() / HELD_OUT_ONE_IN), examples.size());
        List<LabelledText> held = new ArrayList<>(last);
        last.clear();
        return held;
    }

    private int length(TrainableEncoder model) {
        return Math.min(maxTokens, model.maxTokens());
    }

    private List<LabelledText> read(Path file) throws IOException {
        return LabelledText.read(file, textColumn, labelColumn, out()::println);
    }

    private static double number(Map<String, NdArray> results, String name) {
        return Objects.requireNonNull(results.get(name)).getDouble(0);
    }

    private PrintWriter out() {
        return Objects.requireNonNull(spec).commandLine().getOut();
    }
}
