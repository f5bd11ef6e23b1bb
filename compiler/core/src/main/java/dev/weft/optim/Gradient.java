package dev.weft.optim;

import dev.weft.RowGradient;
import dev.weft.Tensor;
import dev.weft.array.DType;

/** A parameter's gradient, and the part of the parameter and of its moments that it updates. */
sealed interface Gradient {
    /** Returns the gradient of that part. */
    Tensor values();

    /** Returns the f64 sum of the squares of the whole gradient. */
    Tensor squaredNorm();

    /** Returns that part of a tensor like the parameter. */
    Tensor partOf(Tensor whole);

    /** Returns a tensor like the parameter, with that part replaced. */
    Tensor withPart(Tensor whole, Tensor part);

    private static Tensor sumOfSquares(Tensor x) {
        return x.square().sum().cast(DType.F64);
    }

    /** The gradient of every element. */
    record Dense(Tensor values) implements Gradient {
        @Override
        public Tensor squaredNorm() {
            return sumOfSquares(values);
        }

        @Override
        public Tensor partOf(Tensor whole) {
            return whole;
        }

        @Override
        public Tensor withPart(Tensor whole, Tensor part) {
            return part;
        }
    }

    /** The gradient of the rows of a table that were looked up. */
    record Rows(RowGradient sparse) implements Gradient {
        @Override
        public Tensor values() {
            return sparse.rows();
        }

        @Override
        public Tensor squaredNorm() {
            return sumOfSquares(sparse.distinctRows());
        }

        @Override
        public Tensor partOf(Tensor whole) {
            return sparse.read(whole);
        }

        @Override
        public Tensor withPart(Tensor whole, Tensor part) {
            return sparse.write(whole, part);
        }
    }
}
