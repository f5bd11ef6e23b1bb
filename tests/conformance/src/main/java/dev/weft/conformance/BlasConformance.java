package dev.weft.conformance;

import static dev.weft.array.DType.C128;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.blas.Blas;
import dev.weft.blas.SharedArray;
import dev.weft.blas.Transpose;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** BLAS on any device, against plain loops. Values are small whole numbers, so every order of addition is exact. */
public abstract class BlasConformance extends Conformance {
    private final SplittableRandom random = new SplittableRandom(seed());

    @Test
    void reductionsAgreeWithLoops() {
        for (DType type : List.of(F32, F64)) {
            for (int length : new int[] {0, 1, 37, 5000}) {
                double[] x = numbers(length);
                double[] y = numbers(length);
                assertThat(blas().asum(shared(type, x, length)))
                        .isEqualTo(Arrays.stream(x).map(Math::abs).sum());
                assertThat(blas().dot(shared(type, x, length), shared(type, y, length)))
                        .isEqualTo(IntStream.range(0, length)
                                .mapToDouble(i -> x[i] * y[i])
                                .sum());
            }
        }
    }

    @Test
    void theNormNeitherOverflowsNorUnderflows() {
        for (double scale : new double[] {0, 1, 0x1p120, 0x1p-140}) {
            assertThat(blas().nrm2(shared(F32, new double[] {3 * scale, -4 * scale}, 2)))
                    .isEqualTo(5 * scale);
        }
        for (double scale : new double[] {0x1p1000, 0x1p-1060, Double.POSITIVE_INFINITY}) {
            assertThat(blas().nrm2(shared(F64, new double[] {3 * scale, -4 * scale}, 2)))
                    .isEqualTo(5 * scale);
        }
        assertThat(blas().nrm2(shared(F64, new double[] {1, Double.NaN}, 2))).isNaN();
        assertThat(blas().nrm2(SharedArray.zeros(F64, 0))).isZero();
    }

    @Test
    void axpyWritesOnlyItsView() {
        long[][] offsetsAndStrides = {{0, 1}, {7, 1}, {2, 3}, {59, -2}};
        for (long[] at : offsetsAndStrides) {
            double[] x = numbers(19);
            double[] y = numbers(60);
            SharedArray storage = shared(F32, y, 60);
            blas().axpy(3, shared(F32, x, 19), storage.vector(at[0], 19, at[1]));
            for (int i = 0; i < x.length; i++) {
                y[(int) (at[0] + i * at[1])] += 3 * x[i];
            }
            assertThat(values(storage)).containsExactly(y);
        }
    }

    @Test
    void aDestinationMayBeTheSource() {
        SharedArray x = shared(F32, new double[] {1, 2, 3, 4}, 2, 2);
        blas().axpy(1, x, x);
        blas().swap(x, x);
        blas().gemm(Transpose.NO, Transpose.NO, 1, x, x, 0, x);
        assertThat(values(x)).containsExactly(28, 40, 60, 88);
    }

    @Test
    void scalarsMayStayOnTheDevice() {
        SharedArray x = shared(F64, new double[] {1, 2, 3}, 3);
        SharedArray scalars = SharedArray.zeros(F64, 2);
        blas().dot(x, x, scalars.vector(1, 1, 1));
        blas().scal(scalars.vector(1, 1, 1), x);
        assertThat(values(x)).containsExactly(14, 28, 42);
        assertThat(values(scalars)).containsExactly(0, 14);
    }

    @Test
    void copiesSwapsAndFillsAnyType() {
        SharedArray matrix = SharedArray.of(NdArray.of(new long[] {1, 2, 3, 4, 5, 6}, 3, 2));
        blas().swap(matrix.vector(0, 3, 2), matrix.vector(1, 3, 2));
        SharedArray transposed = SharedArray.zeros(I64, 2, 3);
        blas().copy(matrix.view(0, new long[] {2, 3}, new long[] {1, 2}), transposed);
        blas().fill(Long.MAX_VALUE - 1, matrix);
        assertThat(transposed.toNdArray().toLongArray()).containsExactly(2, 4, 6, 1, 3, 5);
        assertThat(matrix.toNdArray().toLongArray()).containsOnly(Long.MAX_VALUE - 1);
    }

    @Test
    void scalesComplexNumbersOverEightStridedAxes() {
        long[] strides = {1, 3, 7, 15, 31, 63, 127, 255};
        double[] parts = numbers(2 * 510);
        SharedArray storage = shared(C128, parts, 510);
        blas().scal(2, -3, storage.view(4, new long[] {2, 2, 2, 2, 2, 2, 2, 2}, strides));
        blas().scal(5, storage);
        for (int element = 0; element < 256; element++) {
            int at = 4;
            for (int axis = 0; axis < strides.length; axis++) {
                at += (element >> axis & 1) * (int) strides[axis];
            }
            double re = parts[2 * at];
            parts[2 * at] = 2 * re + 3 * parts[2 * at + 1];
            parts[2 * at + 1] = 2 * parts[2 * at + 1] - 3 * re;
        }
        assertThat(values(storage))
                .containsExactly(Arrays.stream(parts).map(x -> 5 * x).toArray(), within(0.0));
    }

    @Test
    void gemmHonoursBothFlags() {
        int m = 13;
        int n = 21;
        int k = 9;
        for (Transpose ofA : Transpose.values()) {
            for (Transpose ofB : Transpose.values()) {
                DType type = ofA == ofB ? F32 : F64;
                double[] a = numbers(m * k);
                double[] b = numbers(k * n);
                double[] c = numbers(m * n);
                SharedArray result = shared(type, c, m, n);
                SharedArray left = ofA == Transpose.YES ? shared(type, a, k, m) : shared(type, a, m, k);
                SharedArray right = ofB == Transpose.YES ? shared(type, b, n, k) : shared(type, b, k, n);
                blas().gemm(ofA, ofB, 2, left, right, -3, result);
                for (int i = 0; i < c.length; i++) {
                    c[i] *= -3;
                    for (int j = 0; j < k; j++) {
                        c[i] += 2
                                * a[ofA == Transpose.YES ? j * m + i / n : i / n * k + j]
                                * b[ofB == Transpose.YES ? i % n * k + j : j * n + i % n];
                    }
                }
                assertThat(values(result)).containsExactly(c, within(0.0));
            }
        }
    }

    @Test
    void gemmWithBetaZeroIgnoresWhatABlockOfCHeld() {
        double nan = Double.NaN;
        SharedArray a = shared(F32, new double[] {1, 2, 3, 4}, 2, 2);
        SharedArray c = shared(F32, new double[] {nan, nan, 8, nan, nan, 9}, 2, 3);
        blas().gemm(Transpose.NO, Transpose.NO, 1, a, a, 0, c.view(0, new long[] {2, 2}, new long[] {3, 1}));
        assertThat(values(c)).containsExactly(7, 10, 8, 15, 22, 9);
    }

    @Test
    void refusesOperandsThatDoNotFit() {
        SharedArray x = SharedArray.zeros(F32, 2, 3);
        refused(() -> blas().copy(x.vector(0, 4, 1), x.vector(1, 4, 1)), "partly overlaps");
        refused(() -> blas().copy(x, x.view(5, new long[] {2, 3}, new long[] {-3, -1})), "partly overlaps");
        refused(() -> blas().scal(2, x.vector(0, 3, 0)), "one place");
        refused(() -> blas().dot(x, SharedArray.zeros(F64, 2, 3)), "f64[2, 3]");
        refused(() -> blas().gemm(Transpose.NO, Transpose.NO, 1, x, x, 0, x), "transpose flag");
        refused(() -> blas().asum(SharedArray.zeros(I64, 3)), "i64");
        refused(() -> x.vector(1, 3, 3), "leaves the 6 elements");
        refused(() -> x.vector(0, 3, Long.MAX_VALUE), "leaves the 6 elements");
    }

    @Test
    void thePlainFormWorksOnCurrentCopies() {
        SharedArray x = shared(F32, new double[] {1, 2, 3}, 3);
        SharedArray y = shared(F32, new double[] {10, 20, 30}, 3);
        Blas.plain(device()).axpy(2, x.transferTo(device()), y.transferTo(device()));
        assertThat(y.isCurrentOn(device())).isTrue();
        assertThat(values(y)).containsExactly(12, 24, 36);
    }

    private Blas<SharedArray> blas() {
        return Blas.managed(device());
    }

    private double[] numbers(int count) {
        return random.ints(count, 1, 10)
                .mapToDouble(value -> random.nextBoolean() ? value : -value)
                .toArray();
    }

    private static SharedArray shared(DType type, double[] values, long... shape) {
        return SharedArray.of(NdArrays.ofDoubles(type, values, shape));
    }

    private static double[] values(SharedArray array) {
        return array.toNdArray().toDoubleArray();
    }

    private static void refused(Runnable call, String reason) {
        assertThatThrownBy(call::run).isInstanceOf(InvalidInputException.class).hasMessageContaining(reason);
    }
}
