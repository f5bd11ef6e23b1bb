package dev.weft.internal.autodiff;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ControlTypes;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Inliner;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The gradients of branches and loops, which are branches and loops in turn. Each computes its body once more before it goes back
 * through it, so a loop stores only what it carries into each round.
 */
final class ControlGradients extends Formulas {
    private final Node node;
    private final Map<Integer, Node> ofResults;
    private final List<Integer> reached;
    private final List<Integer> wanted;

    /** Takes the gradients of those results that have one, the positions of the operands that they reach, and those that need one. */
    ControlGradients(
            GraphBuilder b, Node node, Map<Integer, Node> ofResults, List<Integer> reached, List<Integer> wanted) {
        super(b);
        this.node = node;
        this.ofResults = new TreeMap<>(ofResults);
        this.reached = reached;
        this.wanted = wanted;
    }

    /** Returns a gradient for each operand that is wanted, in their order. */
    List<Node> ofOperands() {
        if (node.op() instanceof Control.While loop) {
            return throughLoop(loop);
        }
        List<Node> inputs = node.operands().subList(1, node.operands().size());
        List<Integer> positions = Lists.map(wanted, operand -> operand - 1);
        Control.If branch = node.op(Control.If.class);
        return Branches.of(
                b,
                node.operand(0),
                () -> through(branch.whenTrue(), inputs, ofResults, positions),
                () -> through(branch.whenFalse(), inputs, ofResults, positions));
    }

    /** Returns the gradients of some inputs of a body, given those of some outputs. */
    private List<Node> through(IrGraph body, List<Node> inputs, Map<Integer, Node> ofOutputs, List<Integer> positions) {
        List<Node> own = Lists.map(inputs, b::alias);
        List<Node> outputs = Inliner.repeat(b, body, own);
        Map<Node, Node> seeds = new LinkedHashMap<>();
        ofOutputs.forEach((position, gradient) -> {
            Node output = outputs.get(position);
            Node fitted = Broadcasting.exactly(
                    b, gradient, output.shape(), () -> "grad: a body has given another size than it did before");
            seeds.merge(output, fitted, this::add);
        });
        return Differentiator.pullBack(b, seeds, Lists.map(positions, own::get));
    }

    private List<Node> throughLoop(Control.While loop) {
        if (!ControlTypes.carriedSizes(loop, loop.types()).isEmpty()) {
            throw new InvalidInputException("grad: a loop has no gradient if the sizes that it carries change: "
                    + loop.carriedOf(loop.types()) + ". Carry tensors of their final size, and scatter into them.");
        }
        int firstCaptured = loop.carried() + loop.sliced();
        List<Integer> carried = Lists.filter(reached, i -> i < loop.carried());
        List<Integer> sliced = Lists.filter(wanted, i -> i >= loop.carried() && i < firstCaptured);
        List<Integer> captured = Lists.filter(wanted, i -> i >= firstCaptured);
        List<Integer> stacked = Lists.filter(List.copyOf(ofResults.keySet()), i -> i >= loop.carried());

        List<Node> ofLast = Lists.map(
                carried, i -> ofResults.getOrDefault(i, b.zeros(loop.types().get(i))));
        List<Node> noSums =
                Lists.map(captured, i -> Types.widen(b, b.zeros(node.operand(i).type())));
        List<Node> sequences = Lists.concat(inputsByRound(loop), Lists.map(stacked, ofResults::get));
        Loop.Results back = new Loop(b, Lists.concat(ofLast, noSums))
                .atMost(loop.rounds())
                .slicing(Lists.map(sequences, x -> b.flip(x, 0)))
                .record(round -> {
                    Map<Integer, Node> ofOutputs = zip(carried, round.carried());
                    ofOutputs.putAll(zip(stacked, round.slices().subList(firstCaptured, sequences.size())));
                    List<Integer> positions = Lists.concat(Lists.concat(carried, captured), sliced);
                    List<Node> inputs =
                            Lists.concat(round.slices().subList(0, firstCaptured), loop.capturedOf(node.operands()));
                    List<Node> shares = new ArrayList<>(through(loop.body(), inputs, ofOutputs, positions));
                    int sums = round.carried().size();
                    for (int i = carried.size(); i < sums; i++) {
                        shares.set(i, add(round.carried().get(i), Types.widen(b, shares.get(i))));
                    }
                    return new Loop.Next(null, shares.subList(0, sums), shares.subList(sums, shares.size()));
                });

        Map<Integer, Node> gradients = zip(Lists.concat(carried, captured), back.carried());
        gradients.putAll(zip(
                sliced, Lists.map(back.stacked(), rows -> place(b.flip(rows, 0), 0, Size.ZERO, loop.limit()))));
        return Lists.map(
                wanted,
                i -> b.cast(
                        Objects.requireNonNull(gradients.get(i)),
                        node.operand(i).dtype()));
    }

    /** Returns, for each carried or sliced input of the body, a row for each round that ran. */
    private List<Node> inputsByRound(Control.While loop) {
        List<Node> stacked = loop.stackedOf(loop.body().outputNodes());
        List<Node> histories = Lists.map(
                loop.carriedOf(loop.body().inputs()),
                input -> node.results().get(loop.carried() + stacked.indexOf(input)));
        return Lists.concat(
                histories, Lists.map(loop.slicedOf(node.operands()), x -> b.slice(x, 0, Size.ZERO, 1, loop.rounds())));
    }

    private static Map<Integer, Node> zip(List<Integer> positions, List<Node> values) {
        Map<Integer, Node> zipped = new TreeMap<>();
        positions.forEach(position -> zipped.put(position, values.get(zipped.size())));
        return zipped;
    }
}
