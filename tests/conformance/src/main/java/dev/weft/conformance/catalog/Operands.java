package dev.weft.conformance.catalog;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import java.util.Arrays;
import java.util.List;

/** Hands an operation its operands, and picks among its variants. Each call gives another operand. */
public final class Operands {
    /** The least lengths with which every operation can be recorded. */
    public static final List<Long> SMALLEST = List.of(2L, 3L, 4L);

    final Graph graph;
    final DType type;

    /** The three lengths of {@link #next()}, from which other shapes are made. */
    final long a;

    final long b;
    final long c;

    private final int variant;
    private final Source source;
    private int given;

    /**
     * What an operation asks for.
     *
     * @param ordinal how many operands it has had before
     * @param indexBound the length of the axis that the elements index, or 0 if they are not indices
     */
    public record Request(int ordinal, DType type, List<Long> shape, long indexBound) {
        public long[] lengths() {
            return shape.stream().mapToLong(Long::longValue).toArray();
        }
    }

    /** Makes operands. */
    @FunctionalInterface
    public interface Source {
        Tensor make(Request request);
    }

    public Operands(Graph graph, DType type, int variant, List<Long> lengths, Source source) {
        this.graph = graph;
        this.type = type;
        this.variant = variant;
        this.source = source;
        a = lengths.get(0);
        b = lengths.get(1);
        c = lengths.get(2);
    }

    Tensor next() {
        return shaped(a, b, c);
    }

    Tensor shaped(long... shape) {
        return typed(type, shape);
    }

    Tensor typed(DType dtype, long... shape) {
        return request(dtype, 0, shape);
    }

    Tensor indices(long bound, long... shape) {
        return request(pick(DType.I64, DType.I32), bound, shape);
    }

    int axis() {
        return pick(2, 0, 1);
    }

    int[] axes() {
        return pick(new int[] {2}, new int[] {1}, new int[] {0, 2}, new int[] {0, 1, 2}, new int[] {0});
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[variant % choices.length];
    }

    private Tensor request(DType dtype, long indexBound, long[] shape) {
        return source.make(
                new Request(given++, dtype, Arrays.stream(shape).boxed().toList(), indexBound));
    }
}
