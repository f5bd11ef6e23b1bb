package dev.weft.onnx.internal.export;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.pass.Splats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** A pattern of nodes in a simplified graph. One name stands for one node throughout, and parts are tried in the order in which
 * they are written. */
@FunctionalInterface
interface Motif {
    Motif ANYTHING = (node, named) -> List.of(named);

    /** Returns each way in which the node fits, given what has been named so far. */
    List<Match> matches(Node node, Match named);

    default Optional<Match> find(Node node) {
        return matches(node, Match.EMPTY).stream().findFirst();
    }

    /** Also names the node that fits. */
    default Motif as(String name) {
        return (node, named) -> each(named.with(name, node), match -> matches(node, match));
    }

    default Motif when(BiPredicate<Node, Match> test) {
        return (node, named) -> Lists.filter(matches(node, named), match -> test.test(node, match));
    }

    default Motif or(Motif other) {
        return (node, named) -> Lists.concat(matches(node, named), other.matches(node, named));
    }

    /** Looks through a view or a cast of this kind, if there is one. */
    default Motif beneath(Kind kind) {
        return (node, named) -> matches(node.kind() == kind ? node.operand(0) : node, named);
    }

    /** Looks through a broadcast. The caller must see to it that the axes lie as it expects. */
    default Motif spread() {
        return beneath(Kind.RESHAPE).beneath(Kind.EXPAND);
    }

    static Motif any(String name) {
        return (node, named) -> named.with(name, node);
    }

    /** Fits a constant with one value throughout. */
    static Motif scalar(String name) {
        return any(name).when((node, match) -> Splats.valueOf(node) != null);
    }

    /** Fits a constant that is this number to the precision of f32, as a formula in a model's source has it. */
    static Motif number(double value) {
        return ANYTHING.when((node, match) -> {
            NdArray element = Splats.valueOf(node);
            return element != null && Math.abs(element.getDouble(0) - value) <= Math.abs(value) * Math.ulp(1f);
        });
    }

    /** Fits a node of this kind whose first operands fit. */
    static Motif of(Kind kind, Motif... operands) {
        return (node, named) -> node.kind() == kind ? inOrder(node.operands(), List.of(operands), named) : List.of();
    }

    static Motif map(Fn fn, Motif... operands) {
        boolean commutes = fn == Fn.ADD || fn == Fn.MUL || fn == Fn.MAX || fn == Fn.MIN;
        return (node, named) -> {
            if (!node.is(fn)) {
                return List.of();
            }
            List<Match> straight = inOrder(node.operands(), List.of(operands), named);
            return commutes
                    ? Lists.concat(
                            straight, inOrder(List.of(node.operand(1), node.operand(0)), List.of(operands), named))
                    : straight;
        };
    }

    static Motif add(Motif a, Motif b) {
        return map(Fn.ADD, a, b);
    }

    static Motif sub(Motif a, Motif b) {
        return map(Fn.SUB, a, b);
    }

    static Motif mul(Motif a, Motif b) {
        return map(Fn.MUL, a, b);
    }

    static Motif div(Motif a, Motif b) {
        return map(Fn.DIV, a, b);
    }

    static Motif where(Motif condition, Motif then, Motif otherwise) {
        return map(Fn.WHERE, condition, then, otherwise);
    }

    static Motif reduce(Combiner combiner, Motif operand) {
        return of(Kind.REDUCE, operand)
                .when((node, match) -> node.op(Op.Reduce.class).combiner() == combiner);
    }

    private static List<Match> inOrder(List<Node> nodes, List<Motif> motifs, Match named) {
        List<Match> matches = List.of(named);
        for (int i = 0; i < motifs.size() && !matches.isEmpty(); i++) {
            Motif motif = motifs.get(i);
            Node node = nodes.get(i);
            matches = each(matches, match -> motif.matches(node, match));
        }
        return matches;
    }

    private static List<Match> each(List<Match> matches, Function<Match, List<Match>> continuation) {
        List<Match> continued = new ArrayList<>();
        matches.forEach(match -> continued.addAll(continuation.apply(match)));
        return continued;
    }
}
