package dev.weft.internal.graph;

import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Names the lengths that only a run can tell. Axes that are bound to have one length share a name. */
final class NewSizes {
    private final GraphBuilder builder;
    private final String hint;
    private final Map<List<Size>, String> names = new LinkedHashMap<>();

    NewSizes(GraphBuilder builder, String hint) {
        this.builder = builder;
        this.hint = hint;
    }

    /** Returns the first types, with a new size wherever their own and that of the second ones pass the test. */
    List<TensorType> where(List<TensorType> first, List<TensorType> second, BiPredicate<Size, Size> unknown) {
        List<TensorType> types = new ArrayList<>();
        for (int i = 0; i < first.size(); i++) {
            List<Size> shape = new ArrayList<>(first.get(i).shape());
            for (int axis = 0; axis < shape.size(); axis++) {
                Size other = second.get(i).shape().get(axis);
                if (unknown.test(shape.get(axis), other)) {
                    String name = names.computeIfAbsent(List.of(shape.get(axis), other), any -> builder.newSize(hint));
                    shape.set(axis, Size.symbol(name));
                }
            }
            types.add(new TensorType(first.get(i).dtype(), shape));
        }
        return types;
    }

    List<String> names() {
        return List.copyOf(names.values());
    }
}
