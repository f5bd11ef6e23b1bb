package dev.weft.optim;

import dev.weft.Tensor;
import java.util.function.Predicate;

/** Pulls parameters towards zero, either through their gradients or directly. */
record WeightDecay(double factor, boolean decoupled, Predicate<String> names) {
    Tensor penalise(String name, Tensor gradient, Tensor parameter) {
        return appliesTo(name) && !decoupled ? gradient.add(parameter.mul(factor)) : gradient;
    }

    Tensor shrink(String name, Tensor parameter, Tensor learningRate) {
        return appliesTo(name) && decoupled
                ? parameter.mul(learningRate.mul(factor).rsub(1).cast(parameter.dtype()))
                : parameter;
    }

    private boolean appliesTo(String name) {
        return factor > 0 && names.test(name);
    }
}
