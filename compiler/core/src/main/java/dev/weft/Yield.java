package dev.weft;

import java.util.function.Function;

/**
 * What one step gives in the scan of a typed tensor. It tells javac the type that the outputs have once they are stacked.
 *
 * @param <C> what is carried from step to step
 * @param <T> the name of the axis along which the scan runs
 * @param <S> the type of the stacked outputs
 */
@SuppressWarnings("UnusedTypeParameter") // T ties the first axis of S to that of the sequence.
public final class Yield<C, T, S> {
    final ScanStep<C, Tensor> step;
    final Function<Tensor, S> stackedType;

    private Yield(C carried, AbstractTensor<?> output, Function<Tensor, S> stackedType) {
        this.step = new ScanStep<>(carried, output.untyped());
        this.stackedType = stackedType;
    }

    /** Gives what the next step starts from, and an output of rank 0. */
    public static <C, T> Yield<C, T, Tensor1<T>> of(C carried, Tensor0 output) {
        return new Yield<>(carried, output, Tensor1::new);
    }

    /** Gives what the next step starts from, and an output of rank 1. */
    public static <C, T, A> Yield<C, T, Tensor2<T, A>> of(C carried, Tensor1<A> output) {
        return new Yield<>(carried, output, Tensor2::new);
    }

    /** Gives what the next step starts from, and an output of rank 2. */
    public static <C, T, A, B> Yield<C, T, Tensor3<T, A, B>> of(C carried, Tensor2<A, B> output) {
        return new Yield<>(carried, output, Tensor3::new);
    }

    /** Gives what the next step starts from, and an output of rank 3. */
    public static <C, T, A, B, D> Yield<C, T, Tensor4<T, A, B, D>> of(C carried, Tensor3<A, B, D> output) {
        return new Yield<>(carried, output, Tensor4::new);
    }

    /** Gives what the next step starts from, and an output of rank 4. */
    public static <C, T, A, B, D, E> Yield<C, T, Tensor5<T, A, B, D, E>> of(C carried, Tensor4<A, B, D, E> output) {
        return new Yield<>(carried, output, Tensor5::new);
    }

    /** Gives what the next step starts from, and an output of rank 5. */
    public static <C, T, A, B, D, E, F> Yield<C, T, Tensor6<T, A, B, D, E, F>> of(
            C carried, Tensor5<A, B, D, E, F> output) {
        return new Yield<>(carried, output, Tensor6::new);
    }
}
