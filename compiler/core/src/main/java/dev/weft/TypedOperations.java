package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.shape.Axis;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The operations that only typed tensors have. The generated classes give them their types. */
final class TypedOperations {
    private TypedOperations() {}

    /** A dimension's type argument exists for javac alone, so the cast cannot fail. */
    @SuppressWarnings("unchecked")
    static <T> Dim<T> dim(Tensor x, int axis) {
        return (Dim<T>) x.dim(axis);
    }

    static <S extends AbstractTensor<S>, R extends AbstractTensor<R>> AlongAxes<S, R> along(
            S x, Function<Tensor, R> reducedType, Axis... axes) {
        int[] positions = Arrays.stream(axes).mapToInt(Axis::index).toArray();
        return new AlongAxes<>(x, Axes.resolveEach("along", x.node(), positions), reducedType);
    }

    static Tensor splitLast(Tensor x, Dim<?> outer, Dim<?> inner) {
        return replaceLast("splitLast", x, 1, List.of(outer, inner));
    }

    static Tensor mergeLast(Tensor x, Dim<?> merged) {
        return replaceLast("mergeLast", x, 2, List.of(merged));
    }

    static Tensor narrow(Tensor x, int axis, long start, Dim<?> length) {
        Size first = Slicing.position(start, x.node().dim(axis));
        Node range = Slicing.range(x.builder(), "narrow", x.node(), axis, first, first.plus(length.size()));
        return x.derive(range, Shape.of(Axes.with(x.shape().dims(), axis, length)));
    }

    static Tensor broadcast(Tensor x, int axis, Dim<?> dim) {
        Tensor extended = x.unsqueeze(axis);
        return extended.broadcastTo(Shape.of(Axes.with(extended.shape().dims(), axis, dim)));
    }

    static Tensor broadcastAlong(Tensor x, int axis, Tensor vector) {
        Node values = x.operand("broadcastAlong", vector);
        return x.like(Broadcasting.alongAxis(
                x.builder(), "broadcastAlong", values, x.node().shape(), axis));
    }

    static <S extends AbstractTensor<S>> Unique<Tensor1<Unnamed>, S> unique(S x) {
        Unique<Tensor, Tensor> found = x.untyped().unique();
        return new Unique<>(
                new Tensor1<>(found.values()),
                new Tensor1<>(found.indices()),
                x.like(found.inverse().node()),
                new Tensor1<>(found.counts()));
    }

    static List<Tensor> join(Tensor first, List<? extends AbstractTensor<?>> others) {
        return Stream.concat(Stream.of(first), others.stream().map(AbstractTensor::untyped))
                .toList();
    }

    private static Tensor replaceLast(String operation, Tensor x, int count, List<Dim<?>> replacement) {
        List<Dim<?>> dims = x.shape().dims();
        Shape old = Shape.of(dims.subList(x.rank() - count, x.rank()));
        Size product = Size.product(Shape.of(replacement).sizes());
        x.builder()
                .guards()
                .requireEqual(
                        Size.product(old.sizes()),
                        product,
                        () -> operation + ": cannot turn the end of " + x.shape() + " into " + replacement
                                + ". The products of the sizes must be equal.");
        return x.reshape(Shape.of(Axes.append(dims.subList(0, x.rank() - count), replacement)));
    }
}
