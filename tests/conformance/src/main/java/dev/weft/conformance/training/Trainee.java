package dev.weft.conformance.training;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.training.Models.Model;
import dev.weft.nn.Initializer;
import dev.weft.optim.Checkpoint;
import dev.weft.optim.Optimizer;
import dev.weft.optim.OptimizerBuilder;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A model with PyTorch's first weights and one batch of data, and the compiled step that trains it. */
final class Trainee implements AutoCloseable {
    final Model model;
    final Optimizer optimizer;
    final Program program;
    final Map<String, NdArray> batch;

    /** The loss is taken of the logits as {@code forward} gives them for the model and its input. */
    Trainee(
            String name,
            Function<Initializer, Model> architecture,
            DType type,
            OptimizerBuilder<?> settings,
            BiFunction<Model, Tensor, Tensor> forward,
            Device device) {
        model = architecture.apply(Initializer.seeded(0, type));
        model.load(TorchFixture.folder(name + "/start", type));
        optimizer = settings.build(model.parameters());
        batch = TorchFixture.folder(name + "/batch", type);
        Graph g = new Graph();
        Tensor0 loss = Losses.crossEntropy(forward.apply(model, input(g, "x")), input(g, "labels"));
        optimizer.minimize(loss);
        g.output("loss", loss);
        program = g.compile(device, 5);
    }

    /** Declares an input for an array of the batch, whose first axis is dynamic. */
    Tensor input(Graph g, String name) {
        NdArray array = Objects.requireNonNull(batch.get(name));
        List<Dim<?>> dims = new ArrayList<>(Shape.of(array.shape()).dims());
        dims.set(0, Dim.dynamic("batch"));
        return g.input(name, array.dtype(), Shape.of(dims));
    }

    double[] train(int steps) {
        return IntStream.range(0, steps)
                .mapToDouble(step ->
                        Objects.requireNonNull(program.run(batch).get("loss")).getDouble(0))
                .toArray();
    }

    Checkpoint checkpoint() {
        return new Checkpoint(model.states(), optimizer, program);
    }

    /** Returns the model's values and the optimiser's. */
    Map<String, NdArray> snapshot() {
        Map<String, NdArray> values = new TreeMap<>(model.snapshot());
        optimizer.states().forEach((name, state) -> values.put(name, state.snapshot()));
        return values;
    }

    @Override
    public void close() {
        program.close();
    }
}
