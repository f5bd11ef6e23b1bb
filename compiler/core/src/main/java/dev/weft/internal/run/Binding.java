package dev.weft.internal.run;

import dev.weft.internal.plan.Signature;
import dev.weft.internal.plan.Stage;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Everything about a run that follows from the sizes of the dynamic dimensions. It is immutable and shared. */
final class Binding {
    private final Map<String, Long> dimensions;
    private final Arrangement inputs;
    private final @Nullable Arrangement outputs;
    private final BoundStage start;

    Binding(Signature signature, LoadedPlan loaded, Map<String, Long> dimensions) {
        ToLongFunction<String> sizes = Signature.lookup(dimensions);
        Stage stage = loaded.stages().get(Stage.START);
        stage.guards().forEach(guard -> guard.check(sizes));
        this.dimensions = Map.copyOf(dimensions);
        this.inputs = new Arrangement(signature.inputs(), sizes);
        this.outputs = signature.hasOutputsSizedByData() ? null : new Arrangement(signature.outputs(), sizes);
        this.start = new BoundStage(loaded, stage, sizes);
    }

    Map<String, Long> dimensions() {
        return dimensions;
    }

    Arrangement inputs() {
        return inputs;
    }

    /** Returns null if data decide a shape. */
    @Nullable
    Arrangement outputs() {
        return outputs;
    }

    BoundStage start() {
        return start;
    }
}
