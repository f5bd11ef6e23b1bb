package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.PreparedStep;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A step whose kernel reads some weights in the packed form that products use, so that they are held once.
 *
 * @param spans by the kernel's slot, what takes the place of the plan's buffer
 */
record SuppliedBuffers(PreparedStep step, Map<Integer, Span> spans) implements PreparedStep {
    static <T> PreparedStep of(PreparedStep step, Map<Integer, T> weights, Function<T, Span> packed) {
        Map<Integer, Span> spans = new HashMap<>();
        weights.forEach((slot, weight) -> spans.put(slot, packed.apply(weight)));
        return spans.isEmpty() ? step : new SuppliedBuffers(step, spans);
    }

    @Override
    public BoundStep bind(long[] arguments) {
        BoundStep bound = step.bind(arguments);
        int[] slots = spans.keySet().stream().mapToInt(Integer::intValue).toArray();
        Object[] supplied = spans.values().toArray();
        return new BoundStep() {
            @Override
            public void launch(Lane lane, Object[] buffers) {
                for (int i = 0; i < slots.length; i++) {
                    buffers[slots[i]] = supplied[i];
                }
                bound.launch(lane, buffers);
            }

            @Override
            public void reserve(Lane lane, int bufferCount) {
                bound.reserve(lane, bufferCount);
            }
        };
    }

    @Override
    public boolean readsConstant(int position) {
        return !spans.containsKey(position) && step.readsConstant(position);
    }

    @Override
    public boolean isInterpreted() {
        return step.isInterpreted();
    }

    @Override
    public boolean awaitsFasterCode() {
        return step.awaitsFasterCode();
    }
}
