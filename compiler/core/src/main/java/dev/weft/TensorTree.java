package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A tensor, or a list or record of such trees, as it passes into or out of a body. */
final class TensorTree<T> {
    private final String operation;
    private final T root;
    private final List<AbstractTensor<?>> leaves = new ArrayList<>();

    /** The classes of the leaves and how they are nested. */
    private final String outline;

    TensorTree(String operation, T root) {
        this.operation = operation;
        this.root = root;
        this.outline = collect(root);
    }

    List<AbstractTensor<?>> leaves() {
        return leaves;
    }

    List<Node> nodes(Graph graph) {
        return Lists.map(leaves, leaf -> graph.nodeOf(operation, leaf));
    }

    /** Refuses a tree of another form. The words say what gives each. */
    void requireAlike(String own, TensorTree<T> other, String its) {
        if (!outline.equals(other.outline)) {
            throw new InvalidInputException(operation + ": " + own + " " + outline + ", but " + its + " "
                    + other.outline + ". They must match.");
        }
    }

    /** Returns a tree of this form, in which each leaf has become what the function makes of its position. */
    @SuppressWarnings("unchecked") // Each part is rebuilt as its own class.
    T with(IntFunction<Tensor> replacement) {
        return (T) rebuild(
                root, IntStream.range(0, leaves.size()).mapToObj(replacement).iterator());
    }

    private String collect(@Nullable Object part) {
        if (part instanceof AbstractTensor<?> tensor) {
            leaves.add(tensor);
            return tensor.getClass().getSimpleName();
        }
        if (!(part instanceof List || part instanceof Record)) {
            throw new InvalidInputException(operation + ": takes tensors, and lists and records of them, not "
                    + (part == null ? "null" : part.getClass().getName())
                    + (part instanceof Number ? ". Make a number a tensor with Graph.scalar." : ""));
        }
        List<String> parts = partsOf(part).stream().map(this::collect).toList();
        return (part instanceof Record ? part.getClass().getSimpleName() : "") + parts;
    }

    private Object rebuild(Object part, Iterator<Tensor> replacements) {
        if (part instanceof AbstractTensor<?> model) {
            Tensor value = replacements.next();
            return model.create(value.node(), value.shape());
        }
        List<Object> parts = Lists.map(partsOf(part), inner -> rebuild(inner, replacements));
        if (part instanceof List) {
            // Java infers ArrayList as the type of a value that was built as one, and casts what comes back to it.
            return new ArrayList<>(parts);
        }
        try {
            Constructor<?> canonical = part.getClass()
                    .getDeclaredConstructor(Arrays.stream(part.getClass().getRecordComponents())
                            .map(RecordComponent::getType)
                            .toArray(Class<?>[]::new));
            canonical.trySetAccessible();
            return canonical.newInstance(parts.toArray());
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw unusable(part, e);
        }
    }

    private List<?> partsOf(Object container) {
        if (container instanceof List<?> list) {
            return list;
        }
        List<Object> parts = new ArrayList<>();
        for (RecordComponent component : container.getClass().getRecordComponents()) {
            Method accessor = component.getAccessor();
            accessor.trySetAccessible();
            try {
                parts.add(accessor.invoke(container));
            } catch (ReflectiveOperationException e) {
                throw unusable(container, e);
            }
        }
        return parts;
    }

    private InvalidInputException unusable(Object record, Exception cause) {
        return new InvalidInputException(
                operation + ": cannot take apart and rebuild the record "
                        + record.getClass().getName() + ". Make it public or open its package, or use a list.",
                cause);
    }
}
