package dev.weft.optim;

import dev.weft.Tensor;

/** Pulls parameters towards zero, either through their gradients or directly. */
record WeightDecay(double factor, boolean decoupled) {
    static final WeightDecay NONE = new WeightDecay(0, false);

    WeightDecay {
        OptimizerBuilder.nonNegative("the weight decay", factor);
    }

    boolean isOn() {
        return factor > 0;
    }

    Tensor penalise(Tensor gradient, Tensor parameter) {
        return isOn() && !decoupled ? gradient.add(parameter.mul(factor)) : gradient;
    }

    Tensor shrink(Tensor parameter, Tensor learningRate) {
        return isOn() && decoupled
                ? parameter.mul(learningRate.mul(factor).rsub(1).cast(parameter.dtype()))
                : parameter;
    }
}
