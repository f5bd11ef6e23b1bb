package dev.weft.typegen;

import com.palantir.javapoet.ParameterizedTypeName;
import java.util.List;
import java.util.stream.IntStream;

/** The methods that find or keep elements by their values. */
record SearchMethods(Methods methods, AxisTypes self) {
    void declare() {
        for (AxisTypes values : searchable()) {
            untyped("searchSorted").tensor(values, "values").delegates(values);
            untyped("searchSorted")
                    .tensor(values, "values")
                    .value(Names.core("Side"), "side")
                    .delegates(values);
        }
        for (int axis = 0; axis < self.rank(); axis++) {
            untyped("compress")
                    .axis(Names.axis(axis), "axis")
                    .tensor(AxisTypes.of(self.get(axis)), "mask")
                    .delegates(self);
        }
        AxisTypes vector = AxisTypes.of(Names.UNNAMED);
        untyped("maskedSelect").tensor(self, "mask").delegates(vector);
        untyped("nonZero").delegates(AxisTypes.repeat(Names.UNNAMED, 2));
        untyped("unique")
                .returns(
                        ParameterizedTypeName.get(Names.core("Unique"), vector.type(), self.type()),
                        "TypedOperations.unique(this)");
    }

    /** Returns the types of the values that can be looked up in this tensor. */
    private List<AxisTypes> searchable() {
        return switch (self.rank()) {
            case 0 -> List.of();
            case 1 ->
                IntStream.rangeClosed(0, AxisTypes.MAX_RANK)
                        .mapToObj(AxisTypes::fresh)
                        .toList();
            default -> List.of(self.replaceLast(1, Names.X));
        };
    }

    private Methods.Signature untyped(String name) {
        return methods.declare(name, "As {@link Tensor#" + name + "}.");
    }
}
