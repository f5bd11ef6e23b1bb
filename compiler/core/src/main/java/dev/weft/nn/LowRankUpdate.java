package dev.weft.nn;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;

/**
 * What {@link Lora} adds to a product's matrix: {@code scale * up down}.
 *
 * @param down the matrix [rank, in], which PEFT calls A
 * @param up the matrix [out, rank], which PEFT calls B
 * @param dropout the share of its input that it drops in training
 */
public record LowRankUpdate(Parameter down, Parameter up, double scale, double dropout) {
    static final String DOWN = "lora_A.weight";
    static final String UP = "lora_B.weight";

    /** Returns the share to drop in what is now being recorded, as {@link Lora#recordIn} has set it. */
    public double presentDropout() {
        return Lora.isTraining() ? dropout : 0;
    }

    /** The scale goes on the narrow value in the middle, where it costs least. */
    Tensor project(Tensor x, long from, long to) {
        Tensor kept = presentDropout() > 0 ? x.dropout(dropout) : x;
        return up.project(down.project(kept).mul(scale), from, to);
    }

    Tensor matrix(Graph graph) {
        return up.read(graph).matmul(down.read(graph)).mul(scale);
    }

    /** Makes the update zero. */
    void silence() {
        up.set(NdArray.zeros(up.dtype(), up.shape()));
    }

    /** Returns a matrix with this update added, in plain Java, as no device need be at hand. */
    NdArray addedTo(Parameter matrix) {
        double[] sums = matrix.value().toDoubleArray();
        double[] a = down.value().toDoubleArray();
        double[] b = up.value().toDoubleArray();
        int rank = (int) down.outputs();
        int inputs = (int) matrix.inputs();
        int outputs = (int) matrix.outputs();
        int outputStride = matrix.hasRowPerInput() ? 1 : inputs;
        int inputStride = matrix.hasRowPerInput() ? outputs : 1;
        for (int out = 0; out < outputs; out++) {
            for (int in = 0; in < inputs; in++) {
                double sum = 0;
                for (int k = 0; k < rank; k++) {
                    sum += b[out * rank + k] * a[k * inputs + in];
                }
                sums[out * outputStride + in * inputStride] += scale * sum;
            }
        }
        return NdArray.of(DType.F64, sums, matrix.shape()).cast(matrix.dtype());
    }
}
