package dev.weft.benchmarks.work;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.U8;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.Optimizer;
import dev.weft.samples.fashion.Classifier;
import dev.weft.samples.gpt.Gpt;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Forward pass, gradients and Adam for a sample's model, at the sample's batch size. What is compared is the loss over
 * the first steps, without dropout, as the contestants draw different random numbers.
 */
final class TrainingStep implements Problem {
    private static final int CHECKED_STEPS = 3;
    private static final double CHECKED_RATE = 1e-3;

    /** So small that thousands of steps do not learn the one batch, after which the gradients would be subnormal. */
    private static final double TIMED_RATE = 1e-6;

    private static final int IMAGES = 64;
    private static final int PASSAGES = 16;
    private static final int CHARACTERS = 65;

    private final Layer model;
    private final Adam adam;
    private final NdArray examples;
    private final NdArray labels;
    private final BiFunction<Tensor, Mode, Tensor> logits;

    private TrainingStep(
            Layer model, Adam adam, NdArray examples, NdArray labels, BiFunction<Tensor, Mode, Tensor> logits) {
        this.model = model;
        this.adam = adam;
        this.examples = examples;
        this.labels = labels;
        this.logits = logits;
    }

    static TrainingStep classifier() {
        Classifier model = new Classifier(Initializer.seeded(0));
        RandomArrays random = new RandomArrays();
        return new TrainingStep(
                model,
                new Adam(CHECKED_RATE),
                random.integers(U8, 256, IMAGES, 28, 28),
                random.integers(U8, 10, IMAGES),
                (images, mode) -> model.logits(images, F32, mode));
    }

    static TrainingStep gpt() {
        Gpt model = new Gpt(CHARACTERS, Initializer.seeded(0));
        RandomArrays random = new RandomArrays();
        return new TrainingStep(
                model,
                new Adam(CHECKED_RATE)
                        .betas(0.9, 0.99)
                        .decoupledWeightDecay(0.1)
                        .decayOnly(name -> name.endsWith("weight") && !name.contains("norm"))
                        .clipGlobalNorm(1),
                random.integers(I32, CHARACTERS, PASSAGES, Gpt.CONTEXT),
                random.integers(I32, CHARACTERS, PASSAGES, Gpt.CONTEXT),
                (tokens, mode) -> model.logits(tokens, F32));
    }

    @Override
    public Map<String, NdArray> arrays() {
        Map<String, NdArray> arrays = new HashMap<>(model.snapshot());
        arrays.putAll(batch());
        return arrays;
    }

    @Override
    public ReadyWork onWeft(int threads) {
        Optimizer optimizer = adam.build(model.parameters());
        return checkedWithoutDropout(optimizer, mode -> step(optimizer, mode), batch(), threads);
    }

    static ReadyWork checkedWithoutDropout(
            Optimizer optimizer, Function<Mode, Graph> step, Map<String, NdArray> batch, int threads) {
        return new WeftCall(step.apply(Mode.TRAINING), batch, threads) {
            @Override
            public NdArray check() {
                double[] losses = new double[CHECKED_STEPS];
                try (ReadyWork exact = new WeftCall(step.apply(Mode.EVALUATION), batch, threads)) {
                    for (int i = 0; i < losses.length; i++) {
                        losses[i] = exact.check().getDouble(0);
                    }
                }
                optimizer.setLearningRate(TIMED_RATE);
                return NdArray.of(losses, losses.length);
            }
        };
    }

    private Map<String, NdArray> batch() {
        return Map.of("examples", examples, "labels", labels);
    }

    private Graph step(Optimizer optimizer, Mode mode) {
        Graph g = new Graph();
        Tensor0 loss = Losses.crossEntropy(
                logits.apply(g.input("examples", examples.dtype(), examples.shape()), mode),
                g.input("labels", labels.dtype(), labels.shape()));
        optimizer.minimize(loss);
        g.output("loss", loss);
        return g;
    }
}
