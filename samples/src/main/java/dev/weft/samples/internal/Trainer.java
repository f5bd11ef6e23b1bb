package dev.weft.samples.internal;

import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;

import dev.weft.AbstractTensor;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Layer;
import dev.weft.optim.Adam;
import dev.weft.optim.Checkpoint;
import dev.weft.optim.Optimizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** Trains a classifier of any kind. Each step is a function of its number, so a resumed job repeats none and skips none. */
public final class Trainer {
    private static final double WARM_UP_SHARE = 0.1;
    private static final String STEP_NOTE = "step";
    private static final String JOB_NOTE = "job";

    private final TrainingOptions options;
    private final Layer model;
    private final Optimizer optimizer;
    private final Graph graph;

    /** Completes a graph, which holds the model's forward pass, to a whole training step. */
    public Trainer(
            TrainingOptions options,
            Layer model,
            UnaryOperator<Adam> settings,
            AbstractTensor<?> logits,
            AbstractTensor<?> labels) {
        TrainingOptions.requirePositive("--checkpoint-every", options.checkpointEvery);
        TrainingOptions.requireWritable("--checkpoint", options.checkpoint);
        Adam adam = settings.apply(new Adam(options.learningRate));
        this.options = options;
        this.model = model;
        this.optimizer = (options.precision() == F16 ? adam.lossScaling() : adam).build(model.parameters());
        this.graph = logits.graph();

        Tensor wide = logits.untyped().cast(F32);
        Tensor0 loss = Losses.crossEntropy(wide, labels);
        optimizer.minimize(loss);
        graph.output("loss", loss);
        graph.output(
                "accuracy",
                wide.argmax(-1).eq(labels.untyped().cast(I64)).cast(F32).mean());
    }

    /**
     * Trains to the given step, from the checkpoint if there is one.
     *
     * @param batches gives the inputs of the step of each number
     * @param data names the data and the batch size, so that another job's checkpoint is refused
     */
    public void train(
            Device device, long steps, LongFunction<Map<String, NdArray>> batches, String data, ProgressBar progress)
            throws IOException {
        String job = steps + " steps in " + options.precision() + " at a learning rate of " + options.learningRate
                + " on " + data;
        Path file = options.checkpoint;
        try (Program program = graph.compile(device, options.seed)) {
            Checkpoint checkpoint = new Checkpoint(model.states(), optimizer, program);
            long done = file != null && Files.exists(file) ? resume(checkpoint, file, job) : 0;
            Map<String, NdArray> results = program.allocateOutputs(batches.apply(0));
            progress.start(done, steps);
            while (done < steps) {
                optimizer.setLearningRate(options.learningRate * schedule(done, steps));
                program.runInto(batches.apply(done++), results);
                progress.advance(number(results, "loss"), number(results, "accuracy"));
                if (file != null && (done % options.checkpointEvery == 0 || done == steps)) {
                    checkpoint.save(file, Map.of(STEP_NOTE, Long.toString(done), JOB_NOTE, job));
                }
            }
        }
    }

    /** Rises in a line to 1, and falls in a line towards 0. */
    private static double schedule(long step, long steps) {
        double progress = (step + 0.5) / steps;
        return Math.min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE));
    }

    private static long resume(Checkpoint checkpoint, Path file, String job) throws IOException {
        Map<String, String> notes = checkpoint.restore(file);
        String step = notes.getOrDefault(STEP_NOTE, "");
        if (!job.equals(notes.get(JOB_NOTE)) || !step.matches("\\d{1,18}")) {
            throw new InvalidInputException(file + " is a checkpoint of " + notes.getOrDefault(JOB_NOTE, "another job")
                    + ", not of " + job + ". Use the same options, or another file.");
        }
        return Long.parseLong(step);
    }

    private static double number(Map<String, NdArray> results, String name) {
        return Objects.requireNonNull(results.get(name)).getDouble(0);
    }
}
