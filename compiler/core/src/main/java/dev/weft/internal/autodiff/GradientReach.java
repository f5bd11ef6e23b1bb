package dev.weft.internal.autodiff;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the operands of a branch or loop that the gradients of some results reach. The others must get none at all: a zero in its
 * place would turn into NaN at the first infinite slope, such as that of a norm which a loop carries only to report it.
 */
final class GradientReach {
    private GradientReach() {}

    /** Takes positions among the results, and gives positions among the operands. */
    static Set<Integer> operands(Control op, Set<Integer> results) {
        if (op instanceof Control.While loop) {
            return ofLoop(loop, results);
        }
        Set<Integer> operands = new HashSet<>();
        // A branch's first operand is its condition.
        op.bodies().forEach(body -> inputs(body, results).forEach(input -> operands.add(input + 1)));
        return operands;
    }

    /** A carried value that is reached in one round is an output of the round before, or the result if none runs. */
    private static Set<Integer> ofLoop(Control.While loop, Set<Integer> results) {
        Set<Integer> outputs = new HashSet<>(results);
        List<Integer> inputs;
        do {
            inputs = inputs(loop.body(), outputs);
        } while (outputs.addAll(Lists.filter(inputs, input -> input < loop.carried())));
        outputs.removeIf(output -> output >= loop.carried());
        outputs.addAll(inputs);
        return outputs;
    }

    private static List<Integer> inputs(IrGraph body, Set<Integer> outputs) {
        Set<Node> reached = new HashSet<>(Lists.map(List.copyOf(outputs), body.outputNodes()::get));
        Map<Node, Set<Integer>> results = new HashMap<>();
        List<Node> nodes = IrGraph.ancestors(reached);
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            if (!reached.contains(node) || !Differentiability.passesGradient(node)) {
                reached.remove(node);
            } else if (node.op() instanceof Control op) {
                operands(op, results.getOrDefault(node, Set.of())).forEach(at -> reached.add(node.operand(at)));
            } else {
                reached.addAll(node.operands());
                if (node.op() instanceof Op.Result result) {
                    results.computeIfAbsent(node.operand(0), any -> new HashSet<>())
                            .add(result.position());
                }
            }
        }
        return IntStream.range(0, body.inputs().size())
                .filter(input -> reached.contains(body.inputs().get(input)))
                .boxed()
                .toList();
    }
}
