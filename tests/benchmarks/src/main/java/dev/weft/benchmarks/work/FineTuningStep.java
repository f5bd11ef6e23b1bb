package dev.weft.benchmarks.work;

import static dev.weft.array.DType.I64;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.nn.Initializer;
import dev.weft.nn.Lora;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.Optimizer;
import dev.weft.text.TrainableDecoder;
import dev.weft.text.TrainableEncoder;
import dev.weft.text.TrainableModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A step of AdamW, with the model's own dropout, on a published model from the hub's cache. */
final class FineTuningStep implements Problem {
    private static final double CHECKED_RATE = 5e-5;
    private static final int WORDS = 30_000;

    private final TrainableModel model;
    private final Map<String, NdArray> batch;

    private FineTuningStep(TrainableModel model, Map<String, NdArray> batch) {
        this.model = model;
        this.batch = batch;
    }

    static Problem of(boolean decoder) {
        RandomArrays random = new RandomArrays();
        Initializer initializer = Initializer.seeded(0);
        try {
            if (decoder) {
                TrainableDecoder gpt = TrainableDecoder.pretrained(Path.of("openai-community/gpt2"));
                new Lora(8).alpha(16).targets("c_attn").applyTo(gpt, initializer);
                return new FineTuningStep(gpt, Map.of("input_ids", random.integers(I64, WORDS, 4, 128)));
            }
            long[] present = new long[16 * 64];
            Arrays.setAll(present, i -> i % 64 < 64 - i / 64 ? 1 : 0);
            return new FineTuningStep(
                    TrainableEncoder.forTexts(
                            Path.of("sentence-transformers/all-MiniLM-L6-v2"), List.of("no", "yes"), initializer),
                    Map.of(
                            "input_ids", random.integers(I64, WORDS, 16, 64),
                            "attention_mask", NdArray.of(present, 16, 64),
                            "labels", random.integers(I64, 2, 16)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the batch, and the weights that were drawn here. */
    @Override
    public Map<String, NdArray> arrays() {
        Map<String, NdArray> arrays = new HashMap<>(batch);
        model.parameters().forEach((name, state) -> {
            if (name.startsWith("classifier.") || name.contains(".lora_")) {
                arrays.put(name, state.snapshot());
            }
        });
        return arrays;
    }

    @Override
    public ReadyWork onWeft(int threads) {
        Optimizer optimizer = new Adam(CHECKED_RATE).decoupledWeightDecay(0.01).build(model.parameters());
        return TrainingStep.checkedWithoutDropout(optimizer, mode -> step(optimizer, mode), batch, threads);
    }

    private Graph step(Optimizer optimizer, Mode mode) {
        Graph g = new Graph();
        Map<String, Tensor> inputs = new HashMap<>();
        batch.forEach((name, array) -> inputs.put(name, g.input(name, I64, array.shape())));
        Tensor labels = inputs.remove("labels");
        Tensor0 loss = model instanceof TrainableDecoder decoder
                ? decoder.loss(inputs, mode)
                : Losses.crossEntropy(model.forward(inputs, mode), Objects.requireNonNull(labels));
        optimizer.minimize(loss);
        g.output("loss", loss);
        return g;
    }
}
