package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Resolves the axes that callers name, where negative ones count from the end. */
public final class Axes {
    private Axes() {}

    public static int resolve(String operation, Node x, int axis) {
        return resolve(operation, x, axis, x.rank());
    }

    /** Resolves an axis of a result whose rank is not the operand's. */
    public static int resolve(String operation, Node x, int axis, int rank) {
        if (axis < -rank || axis >= rank) {
            throw new InvalidInputException(operation + ": no axis " + axis + " for shape " + x.shape() + "."
                    + (rank == 0 ? "" : " Use " + -rank + " to " + (rank - 1) + "."));
        }
        return axis < 0 ? axis + rank : axis;
    }

    /** Resolves distinct axes, keeping their order. */
    public static List<Integer> resolveEach(String operation, Node x, int... axes) {
        List<Integer> resolved = Arrays.stream(axes)
                .mapToObj(axis -> resolve(operation, x, axis))
                .toList();
        if (new HashSet<>(resolved).size() < resolved.size()) {
            throw new InvalidInputException(operation + ": the axes " + Arrays.toString(axes) + " of shape " + x.shape()
                    + " hold a repeated one. Name each axis once.");
        }
        return resolved;
    }

    /** Resolves distinct axes, where naming none means all. */
    public static List<Integer> resolveOrAll(String operation, Node x, int... axes) {
        return axes.length == 0 ? GraphBuilder.allAxes(x) : resolveEach(operation, x, axes);
    }

    /** Returns the axes from the given one to the last. */
    public static List<Integer> from(Node x, int first) {
        return IntStream.range(first, x.rank()).boxed().toList();
    }

    /** Returns the list with one element replaced by any number of others. */
    public static <T> List<T> splice(List<T> list, int position, List<T> replacement) {
        List<T> result = new ArrayList<>(list.subList(0, position));
        result.addAll(replacement);
        result.addAll(list.subList(position + 1, list.size()));
        return result;
    }

    /** Returns the list with one element replaced. */
    public static <T> List<T> with(List<T> list, int position, T replacement) {
        return splice(list, position, List.of(replacement));
    }

    /** Returns the list with more elements at its end. */
    public static <T> List<T> append(List<T> list, List<T> more) {
        return Stream.concat(list.stream(), more.stream()).toList();
    }

    /** Returns the list without the elements at the positions. */
    public static <T> List<T> without(List<T> list, List<Integer> positions) {
        return IntStream.range(0, list.size())
                .filter(i -> !positions.contains(i))
                .mapToObj(list::get)
                .toList();
    }
}
