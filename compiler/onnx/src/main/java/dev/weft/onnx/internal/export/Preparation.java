package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.pass.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Brings a graph or a body to what the forms expect: simplified, with no complex numbers, and with its weights set apart. */
final class Preparation {
    private static final int LONGEST_FOLDED = 256;

    private Preparation() {}

    static IrGraph of(IrGraph graph) {
        Map<StateVariable, NdArray> states = StateVariable.snapshotAll(graph.nodes().stream()
                .filter(node -> node.kind() == Kind.STATE)
                .map(node -> node.op(Op.State.class).variable())
                .toList());
        IrGraph frozen = GraphRewriter.rewrite(
                graph.withChecks(List.of()),
                (builder, node, operands) -> builder.add(setApart(node.op(), states), operands));
        return Pipeline.run(frozen, Pipeline.exportPasses(ConvolutionForms::hasForm));
    }

    private static Op setApart(Op op, Map<StateVariable, NdArray> states) {
        if (op instanceof Op.State state) {
            NdArray value = Objects.requireNonNull(states.get(state.variable()));
            return new Op.State(new InitialiserState(state.variable().name(), new Op.Constant(value)));
        }
        if (op instanceof Op.Constant constant && isWeight(constant.data())) {
            return new Op.State(new InitialiserState(constant.data().name(), constant));
        }
        return op;
    }

    /** Single numbers and short lists of indices are parts of formulas, which the forms must see. */
    private static boolean isWeight(ConstantData data) {
        return data.length() > LONGEST_FOLDED
                || (!data.name().isEmpty() && data.length() > 1 && data.dtype() != DType.I64);
    }
}
