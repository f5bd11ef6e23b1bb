package dev.weft.optim;

import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The weighted mean of the gradients of the runs since the last update. The first run's share is 1, so no mean needs clearing. */
final class Accumulator {
    private final long runsPerUpdate;
    private final Map<String, State<Tensor>> means = new LinkedHashMap<>();
    private final State<Tensor> runs = State.of("optimizer.accumulated_runs", NdArray.scalar(0L));
    private final State<Tensor> totalWeight = State.of("optimizer.accumulated_weight", NdArray.scalar(0.0));

    Accumulator(long runsPerUpdate, Map<String, State<Tensor>> parameters) {
        this.runsPerUpdate = runsPerUpdate;
        parameters.forEach((name, parameter) -> means.put(
                name, State.of("optimizer.grad." + name, NdArray.zeros(parameter.dtype(), parameter.shape()))));
    }

    List<State<Tensor>> states() {
        List<State<Tensor>> states = new ArrayList<>(List.of(runs, totalWeight));
        states.addAll(means.values());
        return states;
    }

    long runs() {
        return runs.snapshot().getLong(0);
    }

    void updateInNextRun() {
        runs.set(NdArray.scalar(runsPerUpdate - 1));
    }

    /** Returns a parameter's mean gradient, with that of this run, which has an f64 weight. */
    Tensor mean(String name, Tensor gradient, Tensor weight) {
        Graph g = gradient.graph();
        Tensor total = g.read(totalWeight).add(weight);
        Tensor share = total.gt(0).choose(weight.div(total), 1);
        return g.read(meanOf(name))
                .mul(share.rsub(1).cast(gradient.dtype()))
                .add(gradient.mul(share.cast(gradient.dtype())));
    }

    /** Keeps the means if this run counts, and returns when it is the one that updates the parameters. */
    Condition keep(Map<String, Gradient> latest, Tensor weight, Condition counts) {
        Graph g = weight.graph();
        Tensor count = g.read(runs).add(1);
        Tensor last = count.ge(runsPerUpdate);
        counts.assign(runs, last.choose(0, count));
        counts.assign(totalWeight, last.choose(0, g.read(totalWeight).add(weight)));
        latest.forEach((name, mean) -> counts.assign(meanOf(name), mean.values()));
        return counts.and(last);
    }

    private State<Tensor> meanOf(String name) {
        return Objects.requireNonNull(means.get(name));
    }
}
