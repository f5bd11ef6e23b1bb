package dev.weft.typegen;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeVariableName;
import java.util.function.BiFunction;

/** The scan along a tensor's first axis. */
record LoopMethods(Methods methods, AxisTypes self) {
    private static final TypeVariableName CARRIED = Names.X;
    private static final TypeVariableName STACKED = Names.Y;

    void declare() {
        if (self.rank() == 0) {
            return;
        }
        AxisTypes row = self.remove(0);
        TypeName yielded = ParameterizedTypeName.get(Names.core("Yield"), CARRIED, self.get(0), STACKED);
        methods.declare("scan", "As {@link Graph#scan}, for a step that ends with {@code Yield.of(carried, output)}.")
                .variable(STACKED)
                .value(CARRIED, "initial")
                .value(ParameterizedTypeName.get(ClassName.get(BiFunction.class), CARRIED, row.type(), yielded), "step")
                .returns(
                        ParameterizedTypeName.get(Names.core("ScanStep"), CARRIED, STACKED),
                        "ControlFlow.typedScan(untyped(), Tensor" + row.rank() + "::new, initial, step)");
    }
}
