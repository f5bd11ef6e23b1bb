package dev.weft.typegen;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.TypeName;
import java.util.List;

/** Matrix products, attention, convolutions and pooling. */
record ProductMethods(Methods methods, AxisTypes self) {
    private static final int LEADING_AXES = 2;
    private static final int MAX_SPATIAL_AXES = 3;

    void declare() {
        if (self.rank() >= 1) {
            matmuls();
        }
        if (self.rank() >= 2) {
            AxisTypes result = self.replaceLast(1, Names.Y);
            attention().delegates(result);
            attention().value(Names.core("AttentionOptions"), "options").delegates(result);
        }
        if (self.rank() >= 3) {
            methods.declare(
                            "groupedAttention",
                            "As {@code attention}, where neighbouring query heads share a head of keys and values.")
                    .tensor(self.replaceLast(3, Names.Z, Names.X, self.get(-1)), "keys")
                    .tensor(self.replaceLast(3, Names.Z, Names.X, Names.Y), "values")
                    .value(Names.core("AttentionOptions"), "options")
                    .delegatesTo("attention", self.replaceLast(1, Names.Y));
        }
        int spatialAxes = self.rank() - LEADING_AXES;
        if (spatialAxes >= 1 && spatialAxes <= MAX_SPATIAL_AXES) {
            AxisTypes kernel = AxisTypes.repeat(Names.ANY, spatialAxes);
            convolutions("conv", AxisTypes.of(Names.X, self.get(1)).plus(kernel));
            convolutions("convTranspose", AxisTypes.of(self.get(1), Names.X).plus(kernel));
            for (String name : List.of("maxPool", "avgPool")) {
                methods.declare(name, "As {@link Tensor#" + name + "}.")
                        .value(Names.core("PoolOptions"), "options")
                        .delegates(self);
            }
        }
    }

    private void matmuls() {
        TypeName inner = self.get(-1);
        methods.declare("matmul", "Multiplies the last axis with a vector.")
                .tensor(AxisTypes.of(inner), "other")
                .delegates(self.replaceLast(1));
        methods.declare("matmul", "Multiplies the last axis with one matrix.")
                .tensor(AxisTypes.of(inner, Names.X), "other")
                .delegates(self.replaceLast(1, Names.X));
        if (self.rank() > 2) {
            methods.declare("matmul", "Multiplies each matrix of the batch with its own.")
                    .tensor(self.replaceLast(2, inner, Names.X), "other")
                    .delegates(self.replaceLast(1, Names.X));
        }
    }

    private Methods.Signature attention() {
        return methods.declare("attention", "As {@link Tensor#attention(Tensor, Tensor, AttentionOptions)}.")
                .tensor(self.replaceLast(2, Names.X, self.get(-1)), "keys")
                .tensor(self.replaceLast(2, Names.X, Names.Y), "values");
    }

    private void convolutions(String name, AxisTypes weights) {
        String javadoc = "As {@link Tensor#" + name + "(Tensor, Tensor, ConvOptions)}. Spatial axes keep their names.";
        AxisTypes result = self.replace(1, Names.X);
        ClassName options = Names.core("ConvOptions");
        methods.declare(name, javadoc).tensor(weights, "weights").delegates(result);
        methods.declare(name, javadoc)
                .tensor(weights, "weights")
                .value(options, "options")
                .delegates(result);
        methods.declare(name, javadoc)
                .tensor(weights, "weights")
                .tensor(AxisTypes.of(Names.X), "bias")
                .value(options, "options")
                .delegates(result);
    }
}
