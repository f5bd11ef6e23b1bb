package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes a node that has an element for each row, which depends only on the leaf where one tree takes that row.
 *
 * @param routine the forest routine of that one tree
 * @param values the element for each leaf
 */
record LeafTable(Node routine, Forest tree, NdArray values) {
    static boolean isForest(Node node) {
        return node.op() instanceof Op.Routine op && op.routine() == RoutineKind.FOREST;
    }

    /** Returns a node's table, if it has one, given those of earlier nodes. */
    static @Nullable LeafTable of(Node node, Map<Node, LeafTable> known) {
        return switch (node.kind()) {
            case RESULT -> isForest(node.operand(0)) ? ofVotes(node.operand(0)) : null;
            case RESHAPE -> known.get(node.operand(0));
            case MAP, CAST, BITCAST -> ofElementwise(node, known);
            case GATHER -> ofLookup(node, known.get(node.operand(1)));
            default -> null;
        };
    }

    private static @Nullable LeafTable ofVotes(Node routine) {
        if (!(routine.operand(1).op() instanceof Op.Constant words)) {
            return null;
        }
        Forest forest = Forest.of(
                (long[]) words.value().data(),
                routine.operand(0).dim(1).constant(),
                routine.results().get(0).dim(1).constant());
        if (forest.trees() != 1 || forest.columns() != 1) {
            return null;
        }
        double[] votes = forest.values();
        Arrays.setAll(votes, leaf -> forest.vote().combine(forest.vote().identity(), votes[leaf]));
        return new LeafTable(routine, forest, NdArray.of(votes, votes.length));
    }

    private static @Nullable LeafTable ofElementwise(Node node, Map<Node, LeafTable> known) {
        LeafTable first = null;
        for (Node operand : node.operands()) {
            LeafTable table = known.get(operand);
            first = first == null ? table : first;
            if (table == null ? Splats.valueOf(operand) == null : first != null && table.routine != first.routine) {
                return null;
            }
        }
        if (first == null) {
            return null;
        }
        Op.Expand toEachLeaf = new Op.Expand(List.of(Size.of(first.tree.leaves())));
        List<NdArray> operands = new ArrayList<>();
        for (Node operand : node.operands()) {
            NdArray element = Splats.valueOf(operand);
            operands.add(
                    element != null
                            ? first.evaluate(toEachLeaf, List.of(element.reshape(1))).values
                            : Objects.requireNonNull(known.get(operand)).values);
        }
        return first.evaluate(node.op(), operands);
    }

    /** An index that is out of range must be left for the run to report. */
    private static @Nullable LeafTable ofLookup(Node gather, @Nullable LeafTable indices) {
        Node list = gather.operand(0);
        if (indices == null || list.kind() != Kind.CONSTANT || list.rank() != 1) {
            return null;
        }
        long length = list.dim(0).constant();
        return Arrays.stream(indices.values.toLongArray()).allMatch(index -> index >= 0 && index < length)
                ? indices.evaluate(
                        gather.op(), List.of(list.op(Op.Constant.class).value(), indices.values))
                : null;
    }

    private LeafTable evaluate(Op op, List<NdArray> operands) {
        return new LeafTable(routine, tree, Interpreter.evaluate(op, operands, values.shape(), Environment.EMPTY));
    }
}
