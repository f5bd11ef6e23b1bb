package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Replaces each complex tensor by two real ones. Inputs, outputs, constants and states get a last axis of 2, which is
 * how they are stored already.
 */
final class ComplexLowering {
    private final GraphBuilder builder;
    private final ComplexArithmetic arithmetic;

    /** A complex node becomes its interleaved form, which users look through, so it survives only in a root. */
    private final Map<Node, Parts> parts = new HashMap<>();

    private ComplexLowering(GraphBuilder builder) {
        this.builder = builder;
        this.arithmetic = new ComplexArithmetic(builder);
    }

    static IrGraph run(IrGraph graph) {
        PerBuilder<ComplexLowering> lowering = new PerBuilder<>(ComplexLowering::new);
        IrGraph lowered = Pass.rewriteWhere(
                graph,
                node -> isComplex(node)
                        || Lists.any(node.operands(), ComplexLowering::isComplex)
                        || Lists.any(node.results(), ComplexLowering::isComplex),
                (builder, node, operands) -> lowering.in(builder).lower(node, operands));
        if (lowered == graph) {
            return graph;
        }
        Map<StateVariable, Node> assignments = new LinkedHashMap<>();
        lowered.assignments()
                .forEach((variable, value) -> assignments.put(
                        variable.type().dtype().isComplex() ? new InterleavedState(variable) : variable, value));
        return lowered.withAssignments(assignments);
    }

    static TensorType interleaved(TensorType type) {
        return new TensorType(type.dtype().realType(), withLastAxis(type.shape(), 2));
    }

    static NdArray interleaved(NdArray value) {
        long[] shape = Arrays.copyOf(value.shape(), value.rank() + 1);
        shape[value.rank()] = 2;
        return NdArray.of(value.dtype().realType(), value.data(), shape);
    }

    private Node lower(Node node, List<Node> operands) {
        return switch (node.kind()) {
            case INPUT -> split(new Op.Input(node.op(Op.Input.class).name(), interleaved(node.type())));
            case CONSTANT -> split(node.op(Op.Constant.class).as(interleaved(node.type())));
            case STATE ->
                split(new Op.State(new InterleavedState(node.op(Op.State.class).variable())));
            case IF, WHILE -> {
                Control op = node.op(Control.class);
                yield builder.add(
                        op.with(
                                Lists.map(op.bodies(), ComplexLowering::run),
                                Lists.map(op.types(), type -> type.dtype().isComplex() ? interleaved(type) : type)),
                        operands);
            }
            case RESULT -> split(node.op(), operands.get(0));
            case CAST -> cast(node, operands.get(0));
            case MAP -> map(node, operands);
            default -> eachPart(node, operands);
        };
    }

    private Node map(Node node, List<Node> operands) {
        Node first = operands.get(0);
        Node last = operands.get(operands.size() - 1);
        return switch (node.op(Op.Apply.class).fn()) {
            case COMPLEX -> join(new Parts(first, last));
            case REAL -> partsOf(first).re();
            case IMAG -> partsOf(first).im();
            case ABS -> arithmetic.modulus(partsOf(first));
            case MUL -> join(arithmetic.multiply(partsOf(first), partsOf(last)));
            case DIV -> join(arithmetic.divide(partsOf(first), partsOf(last)));
            case EQ -> arithmetic.equal(partsOf(first), partsOf(last));
            case NE -> builder.map(Fn.NOT, arithmetic.equal(partsOf(first), partsOf(last)));
            default -> eachPart(node, operands);
        };
    }

    private Node cast(Node node, Node operand) {
        DType target = node.dtype().realType();
        if (!isComplex(node.operand(0))) {
            Node real = builder.cast(operand, target);
            return join(new Parts(real, builder.filledLike(real, 0)));
        }
        Node re = builder.cast(partsOf(operand).re(), target);
        Node im = builder.cast(partsOf(operand).im(), target);
        if (isComplex(node)) {
            return join(new Parts(re, im));
        }
        return target == DType.BOOL ? builder.map(Fn.OR, re, im) : re;
    }

    /** Lowers an operation that moves or adds elements, and so treats the two parts alike. */
    private Node eachPart(Node node, List<Node> operands) {
        List<Node> reals = new ArrayList<>(operands);
        List<Node> imaginaries = new ArrayList<>(operands);
        for (int i = 0; i < operands.size(); i++) {
            if (isComplex(node.operand(i))) {
                reals.set(i, partsOf(operands.get(i)).re());
                imaginaries.set(i, partsOf(operands.get(i)).im());
            }
        }
        return join(new Parts(builder.add(node.op(), reals), builder.add(node.op(), imaginaries)));
    }

    private Node split(Op source, Node... operands) {
        Node whole = builder.add(source, operands);
        parts.put(whole, new Parts(part(whole, 0), part(whole, 1)));
        return whole;
    }

    private Node part(Node whole, int position) {
        int last = whole.rank() - 1;
        return builder.reshape(
                builder.slice(whole, last, Size.of(position), 1, Size.ONE),
                whole.shape().subList(0, last));
    }

    private Node join(Parts value) {
        List<Size> column = withLastAxis(value.re().shape(), 1);
        Node whole = builder.concat(
                List.of(builder.reshape(value.re(), column), builder.reshape(value.im(), column)),
                value.re().rank());
        parts.put(whole, value);
        return whole;
    }

    private Parts partsOf(Node whole) {
        return Objects.requireNonNull(parts.get(whole));
    }

    private static List<Size> withLastAxis(List<Size> shape, long length) {
        List<Size> longer = new ArrayList<>(shape);
        longer.add(Size.of(length));
        return longer;
    }

    private static boolean isComplex(Node node) {
        return node.dtype().isComplex();
    }
}
