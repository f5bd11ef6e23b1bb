package dev.weft.typegen;

import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import java.util.List;
import java.util.stream.IntStream;

/** The methods that choose axes to work along, and the reductions over all of them. */
record AxisMethods(Methods methods, AxisTypes self) {
    private static final List<String> REDUCTIONS =
            List.of("sum", "prod", "mean", "max", "min", "var", "std", "median", "norm", "logsumexp", "any", "all");

    void declare() {
        for (int axis = 0; axis < self.rank(); axis++) {
            oneAxis(axis);
        }
        for (int count = 2; count <= self.rank(); count++) {
            severalAxes(count);
        }
        if (self.rank() > 0) {
            for (String name : List.of("argmax", "argmin")) {
                methods.declare(name, "As {@link Tensor#" + name + "()}.").delegates(AxisTypes.of());
            }
            for (String name : REDUCTIONS) {
                methods.declare(name, "Returns {@link AlongAxes#" + name + "()} over all axes.")
                        .delegates(AxisTypes.of());
            }
        }
    }

    private void oneAxis(int axis) {
        methods.declare("dim", "Returns the dimension of axis " + axis + ".")
                .axis(Names.axis(axis), "axis")
                .returns(Names.dim(self.get(axis)), "TypedOperations.dim(untyped(), axis.index())");
        AxisTypes reduced = self.remove(axis);
        methods.declare("along", "Chooses axis " + axis + " for a reduction, a scan, a sort, a transform or softmax.")
                .axis(Names.axis(axis), "axis")
                .returns(along("Along", reduced), "new Along<>(this, axis.index(), " + constructor(reduced) + ")");
    }

    private void severalAxes(int count) {
        AxisTypes reduced = AxisTypes.repeat(Names.UNNAMED, self.rank() - count);
        List<String> parameters =
                IntStream.rangeClosed(1, count).mapToObj(i -> "axis" + i).toList();
        Methods.Signature method = methods.declare(
                "along",
                "Chooses " + count + " distinct axes for a reduction or softmax. The others lose their names.");
        parameters.forEach(parameter -> method.axis(Names.axisBelow(self.rank()), parameter));
        method.returns(
                along("AlongAxes", reduced),
                "TypedOperations.along(this, " + constructor(reduced) + ", " + String.join(", ", parameters) + ")");
    }

    private TypeName along(String className, AxisTypes reduced) {
        return ParameterizedTypeName.get(Names.core(className), self.type(), reduced.type());
    }

    private static String constructor(AxisTypes axes) {
        return axes.rawType().simpleName() + "::new";
    }
}
