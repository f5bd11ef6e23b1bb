package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Fn;
import java.util.Arrays;
import java.util.List;

/** Applies a function to each element. */
final class Maps {
    private Maps() {}

    static NdArray apply(Fn fn, List<NdArray> operands) {
        if (fn == Fn.WHERE) {
            return where(operands.get(0), operands.get(1), operands.get(2));
        }
        NdArray left = operands.get(0);
        NdArray right = operands.get(operands.size() - 1);
        DType type = left.dtype();
        DType resultType = fn.resultType(type);
        if (type.isComplex() || fn == Fn.COMPLEX) {
            return ComplexFunctions.apply(fn, left, right);
        }
        if (Storage.isWhole(type)) {
            long[] values = left.toLongArray();
            Arrays.setAll(values, i -> IntegerFunctions.apply(fn, type, values[i], right.getLong(i)));
            return NdArrays.ofLongs(resultType, values, left.shape());
        }
        double[] values = left.toDoubleArray();
        double[] others = fn.arity() == 1 ? values : right.toDoubleArray();
        if (resultType == DType.BOOL) {
            boolean[] answers = new boolean[values.length];
            for (int i = 0; i < values.length; i++) {
                answers[i] = FloatFunctions.compare(fn, values[i], others[i]);
            }
            return NdArray.of(answers, left.shape());
        }
        for (int i = 0; i < values.length; i++) {
            values[i] = FloatFunctions.apply(fn, type, values[i], others[i]);
        }
        return Storage.ofComputed(type, values, left.shape());
    }

    private static NdArray where(NdArray condition, NdArray ifTrue, NdArray ifFalse) {
        boolean[] holds = (boolean[]) condition.data();
        NdArray result = ifFalse.copy();
        for (int i = 0; i < holds.length; i++) {
            if (holds[i]) {
                Storage.copy(ifTrue, i, result, i, 1);
            }
        }
        return result;
    }
}
