package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Evaluates small operations on constants. Large ones are left to kernels, which run once and are far faster. */
final class ConstantRules {
    private static final int MAX_FOLDED_ELEMENTS = 256;

    /** Expansions and ranges cost nothing as index arithmetic, and a constant would hide their regularity. */
    private static final Set<Kind> NEVER_FOLDED = EnumSet.of(
            Kind.INPUT,
            Kind.CONSTANT,
            Kind.STATE,
            Kind.SIZE,
            Kind.IOTA,
            Kind.RANDOM,
            Kind.EXPAND,
            Kind.ROUTINE,
            Kind.READ_SIZES,
            Kind.IF,
            Kind.WHILE);

    static final List<Rule> ALL = List.of(
            Rule.on(
                    Kind.SIZE,
                    "a static size is a constant",
                    (b, node) -> b.size(node.op(Op.SizeValue.class).size())),
            Rule.on(Kind.CONSTANT, "equal elements are one element, expanded", ConstantRules::uniform),
            Rule.on(Kind.RESHAPE, "a reshaped constant keeps its storage", ConstantRules::reshape),
            new Rule("fold small constants", EnumSet.complementOf(EnumSet.copyOf(NEVER_FOLDED)), ConstantRules::fold));

    private ConstantRules() {}

    private static @Nullable Node uniform(GraphBuilder builder, Node node) {
        if (node.type().count().constant() < 2 || !isSmall(node)) {
            return null;
        }
        NdArray value = node.op(Op.Constant.class).value();
        for (int i = 1; i < value.size(); i++) {
            // NaNs are left alone, as they may differ in bits that a bitcast would show.
            boolean same = value.getLong(i) == value.getLong(0)
                    && !Double.isNaN(value.getDouble(0))
                    && Double.compare(value.getDouble(i), value.getDouble(0)) == 0;
            if (!same) {
                return null;
            }
        }
        NdArray element = NdArray.zeros(value.dtype());
        System.arraycopy(value.data(), 0, element.data(), 0, 1);
        return Splats.of(builder, element, node.shape());
    }

    private static @Nullable Node reshape(GraphBuilder builder, Node node) {
        return node.operand(0).op() instanceof Op.Constant constant
                        && node.type().isStatic()
                ? builder.add(constant.as(node.type()))
                : null;
    }

    private static @Nullable Node fold(GraphBuilder builder, Node node) {
        for (Node operand : node.operands()) {
            if (Splats.unexpanded(operand).kind() != Kind.CONSTANT || !isSmall(operand)) {
                return null;
            }
        }
        if (!isSmall(node)) {
            return null;
        }
        try {
            return builder.constant(Interpreter.evaluate(
                    node, node.operands().stream().map(ConstantRules::valueOf).toList()));
        } catch (InvalidInputException e) {
            // An attribute depends on a dynamic dimension, or an index is out of range. Both are the run's business.
            return null;
        }
    }

    private static NdArray valueOf(Node node) {
        NdArray stored = Splats.unexpanded(node).op(Op.Constant.class).value();
        return node.kind() == Kind.EXPAND ? Interpreter.evaluate(node, List.of(stored)) : stored;
    }

    private static boolean isSmall(Node node) {
        double count = 1;
        for (Size length : node.shape()) {
            count *= length.isConstant() ? (double) length.constant() : Double.NaN;
        }
        return count <= MAX_FOLDED_ELEMENTS;
    }
}
