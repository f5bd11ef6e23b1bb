package dev.weft.blas;

import dev.weft.Device;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * BLAS routines on one device, run at once as cached, compiled kernels. Sizes, strides and scalars are arguments of
 * those kernels, so changing one never recompiles.
 *
 * <p>The arithmetic is for {@code f32} and {@code f64}; {@code scal} also takes complex arrays, and {@code copy},
 * {@code swap} and {@code fill} take any type. Vector routines take arrays of any one shape. Matrices are row-major. A
 * scalar is a number, or an array of one element, which need never leave the device. A destination may be strided, and
 * may be the same view as a source; any other overlap is refused.
 *
 * @param <A> {@link SharedArray} in the managed form, {@link DeviceBuffer} in the plain form
 */
public final class Blas<A> {
    private final Device device;
    private final boolean managed;
    private final Function<A, SharedArray> resolver;

    private Blas(Device device, boolean managed, Function<A, SharedArray> resolver) {
        this.device = device;
        this.managed = managed;
        this.resolver = resolver;
    }

    /** Returns the form that brings each array to the device when its copy there is missing or stale. */
    public static Blas<SharedArray> managed(Device device) {
        return new Blas<>(device, true, Function.identity());
    }

    /** Returns the form that never allocates or transfers an array: a missing or stale copy is an error. */
    public static Blas<DeviceBuffer> plain(Device device) {
        return new Blas<>(device, false, buffer -> {
            if (!SharedArray.memoryOf(buffer.device()).equals(SharedArray.memoryOf(device))) {
                throw new InvalidInputException("the buffer " + buffer + " cannot be used on " + device
                        + ". Call transferTo on its array, or use the managed form.");
            }
            return buffer.array();
        });
    }

    /** Returns the sum of the absolute values. */
    public double asum(A x) {
        return reduction(BlasRoutine.ASUM, List.of(x)).runForNumber();
    }

    /** Stores the sum of the absolute values in an array of one element. */
    public void asum(A x, A result) {
        reduction(BlasRoutine.ASUM, List.of(x)).result(resolver.apply(result)).run();
    }

    /** Returns the sum of the products of corresponding elements. */
    public double dot(A x, A y) {
        return reduction(BlasRoutine.DOT, List.of(x, y)).runForNumber();
    }

    /** Stores the sum of the products of corresponding elements in an array of one element. */
    public void dot(A x, A y, A result) {
        reduction(BlasRoutine.DOT, List.of(x, y)).result(resolver.apply(result)).run();
    }

    /** Returns the Euclidean norm. It neither overflows nor underflows where the result is representable. */
    public double nrm2(A x) {
        return reduction(BlasRoutine.NRM2, List.of(x)).runForNumber();
    }

    /** Stores the Euclidean norm in an array of one element. */
    public void nrm2(A x, A result) {
        reduction(BlasRoutine.NRM2, List.of(x)).result(resolver.apply(result)).run();
    }

    /** Sets {@code y} to {@code alpha * x + y}. */
    public void axpy(double alpha, A x, A y) {
        pair(BlasRoutine.AXPY, x, ArrayUse.READ, y, ArrayUse.UPDATE)
                .number(alpha)
                .run();
    }

    /** Sets {@code y} to {@code alpha * x + y}. */
    public void axpy(A alpha, A x, A y) {
        pair(BlasRoutine.AXPY, x, ArrayUse.READ, y, ArrayUse.UPDATE)
                .scalar("alpha", resolver.apply(alpha))
                .run();
    }

    /** Sets {@code y} to {@code x}. */
    public void copy(A x, A y) {
        pair(BlasRoutine.COPY, x, ArrayUse.READ, y, ArrayUse.WRITE).run();
    }

    /** Exchanges the contents of {@code x} and {@code y}. */
    public void swap(A x, A y) {
        pair(BlasRoutine.SWAP, x, ArrayUse.UPDATE, y, ArrayUse.UPDATE).run();
    }

    /** Sets every element to a value. */
    public void fill(double value, A x) {
        RoutineCall call = single(BlasRoutine.FILL, x, ArrayUse.WRITE);
        call.number(NdArray.scalar(call.dtype(), value)).run();
    }

    /** Sets every element to a value, exactly also for 64-bit integers. */
    public void fill(long value, A x) {
        RoutineCall call = single(BlasRoutine.FILL, x, ArrayUse.WRITE);
        call.number(NdArray.scalar(call.dtype(), value)).run();
    }

    /** Multiplies a real or complex array by a real factor. */
    public void scal(double alpha, A x) {
        single(BlasRoutine.SCAL, x, ArrayUse.UPDATE).number(alpha).run();
    }

    /** Multiplies a complex array by a complex factor. */
    public void scal(double real, double imaginary, A x) {
        single(BlasRoutine.SCAL, x, ArrayUse.UPDATE).number(real, imaginary).run();
    }

    /** Multiplies an array by a factor of its own type or, if it is complex, of the real type of its precision. */
    public void scal(A alpha, A x) {
        single(BlasRoutine.SCAL, x, ArrayUse.UPDATE)
                .scalar("alpha", resolver.apply(alpha))
                .run();
    }

    /** Sets {@code c} to {@code alpha * op(a) op(b) + beta * c}. If beta is 0, what {@code c} held plays no part. */
    public void gemm(Transpose transposeA, Transpose transposeB, double alpha, A a, A b, double beta, A c) {
        product(transposeA, a, transposeB, b, c, beta == 0 ? ArrayUse.WRITE : ArrayUse.UPDATE)
                .number(alpha)
                .number(beta)
                .run();
    }

    /** Sets {@code c} to {@code alpha * op(a) op(b) + beta * c}. If beta is 0, what {@code c} held plays no part. */
    public void gemm(Transpose transposeA, Transpose transposeB, A alpha, A a, A b, A beta, A c) {
        product(transposeA, a, transposeB, b, c, ArrayUse.UPDATE)
                .scalar("alpha", resolver.apply(alpha))
                .scalar("beta", resolver.apply(beta))
                .run();
    }

    private RoutineCall reduction(BlasRoutine routine, List<A> vectors) {
        return call(routine, vectors.get(0))
                .vectors(vectors.stream().map(resolver).toList(), Collections.nCopies(vectors.size(), ArrayUse.READ));
    }

    private RoutineCall single(BlasRoutine routine, A x, ArrayUse access) {
        return call(routine, x).vectors(List.of(resolver.apply(x)), List.of(access));
    }

    private RoutineCall pair(BlasRoutine routine, A x, ArrayUse ofX, A y, ArrayUse ofY) {
        return call(routine, x).vectors(List.of(resolver.apply(x), resolver.apply(y)), List.of(ofX, ofY));
    }

    private RoutineCall product(Transpose transposeA, A a, Transpose transposeB, A b, A c, ArrayUse ofC) {
        List<String> axesOfA = transposeA == Transpose.YES ? List.of("k", "m") : List.of("m", "k");
        List<String> axesOfB = transposeB == Transpose.YES ? List.of("n", "k") : List.of("k", "n");
        return call(BlasRoutine.GEMM, a)
                .matrix("a", resolver.apply(a), axesOfA, ArrayUse.READ)
                .matrix("b", resolver.apply(b), axesOfB, ArrayUse.READ)
                .matrix("c", resolver.apply(c), List.of("m", "n"), ofC);
    }

    private RoutineCall call(BlasRoutine routine, A first) {
        return new RoutineCall(device, managed, routine, resolver.apply(first).dtype());
    }
}
