package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes work on tensors that are empty under every binding. What is left of one is a zero expanded to nothing. */
final class EmptyRules {
    static final List<Rule> ALL = List.of(
            new Rule(
                    "an empty result needs no operands",
                    EnumSet.complementOf(EnumSet.of(Kind.INPUT)),
                    (b, node) -> isEmpty(node) ? Splats.zerosLike(b, node) : null),
            Rule.on(Kind.REDUCE, "reducing nothing gives the identity", EmptyRules::reduceNothing),
            new Rule(
                    // A gather from nothing fails its index check, so its value is never seen.
                    "contracting or gathering nothing gives zeros",
                    EnumSet.of(Kind.CONTRACT, Kind.GATHER),
                    (b, node) -> isEmpty(node.operand(0)) ? Splats.zerosLike(b, node) : null),
            Rule.on(
                    Kind.SCATTER,
                    "scattering nothing changes nothing",
                    (b, node) -> isEmpty(node.operand(1)) ? node.operand(0) : null),
            Rule.on(
                    Kind.PAD,
                    "padding nothing gives the fill",
                    (b, node) -> isEmpty(node.operand(0)) ? b.broadcast(node.operand(1), node.shape()) : null),
            Rule.on(Kind.CONCAT, "empty pieces add nothing", EmptyRules::dropEmptyPieces));

    private EmptyRules() {}

    private static @Nullable Node reduceNothing(GraphBuilder builder, Node node) {
        return isEmpty(node.operand(0))
                ? Splats.of(builder, node.op(Op.Reduce.class).combiner().identity(node.dtype()), node.shape())
                : null;
    }

    private static Node dropEmptyPieces(GraphBuilder builder, Node node) {
        List<Node> pieces =
                node.operands().stream().filter(piece -> !isEmpty(piece)).toList();
        return pieces.isEmpty()
                ? node
                : builder.concat(pieces, node.op(Op.Concat.class).axis());
    }

    private static boolean isEmpty(Node node) {
        return node.shape().contains(Size.ZERO);
    }
}
