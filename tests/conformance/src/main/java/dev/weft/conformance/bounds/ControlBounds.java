package dev.weft.conformance.bounds;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.reference.ReferenceControl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Carries bounds through branches and loops. Conditions and sizes must be exact. */
final class ControlBounds extends ReferenceControl<Bounds> {
    @Override
    protected List<Bounds> run(IrGraph body, Map<String, Bounds> inputs, Environment environment) {
        Map<String, NdArray> shapes = new HashMap<>();
        Map<Node, Bounds> known = new HashMap<>();
        for (Node input : body.inputs()) {
            String name = input.op(Op.Input.class).name();
            Bounds value = Objects.requireNonNull(inputs.get(name));
            shapes.put(name, value.low());
            known.put(input, value);
        }
        BoundsInterpreter.complete(body, known, Interpreter.bind(body, shapes, environment));
        return Lists.map(body.outputNodes(), known::get);
    }

    @Override
    protected NdArray array(Bounds value) {
        return value.low();
    }

    @Override
    protected Bounds moved(List<Bounds> values, Function<List<NdArray>, NdArray> movement) {
        return new Bounds(
                movement.apply(Lists.map(values, Bounds::low)), movement.apply(Lists.map(values, Bounds::high)));
    }
}
