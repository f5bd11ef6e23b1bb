package dev.weft.internal.autodiff;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.pass.AttentionRecognition.Match;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Walks from a loss back to its inputs, once, and sums what each node's users pass down to it.
 *
 * <p>Gradients are ordinary nodes, so they can be differentiated in turn and are fused like any others. For a complex
 * value z the gradient is {@code dL/d(re z) + i dL/d(im z)}, the direction of steepest ascent, as in PyTorch.
 */
public final class Differentiator {
    private final GraphBuilder b;
    private final Set<Node> targets;
    private final Map<Node, Match> spelledOutAttention;
    private final SliceGradients slices;
    private final Replay replay;
    private final Set<Node> varying = new HashSet<>();
    private final Map<Node, Node> gradients = new HashMap<>();

    /** For a node with results, the gradients of those that have one, by position. */
    private final Map<Node, Map<Integer, Node>> resultGradients = new HashMap<>();

    private Differentiator(GraphBuilder b, List<Node> nodes, List<Node> targets, List<Replay.Block> recomputed) {
        this.b = b;
        this.targets = new HashSet<>(targets);
        this.replay = new Replay(b, recomputed, nodes);
        this.slices = new SliceGradients(b);
        this.spelledOutAttention = SpelledOutAttention.find(nodes, this.targets);
    }

    /** Returns the gradient of a loss of one element with respect to each target, in the target's type and shape. */
    public static List<Node> gradients(
            GraphBuilder b, Lineage lineage, Node loss, List<Node> targets, List<Replay.Block> recomputed) {
        Differentiability.require(lineage, loss, targets);
        return pullBack(b, Map.of(loss, b.filledLike(loss, 1)), targets, recomputed);
    }

    /** Returns the gradient of each target, given those of some nodes that are computed from them. */
    static List<Node> pullBack(GraphBuilder b, Map<Node, Node> seeds, List<Node> targets) {
        return pullBack(b, seeds, targets, List.of());
    }

    private static List<Node> pullBack(
            GraphBuilder b, Map<Node, Node> seeds, List<Node> targets, List<Replay.Block> recomputed) {
        List<Node> nodes = IrGraph.ancestors(seeds.keySet());
        Differentiator walk = new Differentiator(b, nodes, targets, recomputed);
        nodes.forEach(walk::markIfVarying);
        walk.gradients.putAll(seeds);
        Origin around = b.origin();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            b.setOrigin(nodes.get(i).origin().gradient());
            walk.passDown(nodes.get(i));
        }
        b.setOrigin(around);
        return targets.stream()
                .map(target -> walk.gradients.getOrDefault(target, b.filledLike(target, 0)))
                .toList();
    }

    private void markIfVarying(Node node) {
        if (targets.contains(node)
                || (Differentiability.passesGradient(node)
                        && node.operands().stream().anyMatch(varying::contains))) {
            varying.add(node);
        }
    }

    private void passDown(Node node) {
        if (node.kind().hasResults()) {
            passThroughResults(node);
            return;
        }
        slices.takeShares(node).forEach(share -> accumulate(node, share));
        Node gradient = gradients.get(node);
        if (gradient == null || !Differentiability.passesGradient(node)) {
            return;
        }
        if (node.operands().stream().noneMatch(varying::contains) || slices.defer(node, gradient)) {
            return;
        }
        if (node.op() instanceof Op.Result result) {
            resultGradients
                    .computeIfAbsent(node.operand(0), any -> new HashMap<>())
                    .merge(result.position(), gradient, (sum, more) -> b.map(Fn.ADD, sum, more));
            return;
        }
        Optional<Softmax> softmax = Softmax.endingAt(node, targets).filter(found -> varying.contains(found.logits()));
        if (softmax.isPresent()) {
            accumulate(softmax.get().logits(), softmax.get().gradient(b, replay.of(node), gradient));
            return;
        }
        Match match = spelledOutAttention.get(node);
        List<Node> operands = match == null ? List.of() : match.operands(b, source -> replay.as(node, source));
        // Short attention is faster step by step, with the probabilities that the forward pass has stored.
        if (match != null && AttentionGradient.recomputes(operands)) {
            AttentionGradient rule = new AttentionGradient(b, match.op(), operands, replay.of(node));
            distribute(node, match.sources(), position -> {
                Node share = rule.of(position, gradient);
                return position == Match.KEYS ? rule.transpose(share) : share;
            });
        } else {
            distribute(node, node.operands(), rule(replay.of(node), gradient));
        }
    }

    private void passThroughResults(Node node) {
        Map<Integer, Node> known = resultGradients.get(node);
        if (known != null && node.kind().isControl()) {
            List<Integer> reached = GradientReach.operands(node.op(Control.class), known.keySet()).stream()
                    .sorted()
                    .toList();
            List<Integer> wanted = Lists.filter(reached, i -> varying.contains(node.operand(i)));
            if (!wanted.isEmpty()) {
                List<Node> shares = new ControlGradients(b, node, known, reached, wanted).ofOperands();
                distribute(node, Lists.map(wanted, node::operand), shares::get);
            }
        } else if (known != null) {
            List<Node> all = IntStream.range(0, node.results().size())
                    .mapToObj(i ->
                            known.getOrDefault(i, b.filledLike(node.results().get(i), 0)))
                    .toList();
            distribute(node, node.operands(), position -> new RoutineGradients(b).of(node, position, all));
        }
    }

    private void distribute(Node node, List<Node> operands, IntFunction<Node> byOperand) {
        for (int position = 0; position < operands.size(); position++) {
            Node operand = operands.get(position);
            if (varying.contains(operand) && !operand.type().count().is(0)) {
                accumulate(operand, node.type().count().is(0) ? b.filledLike(operand, 0) : byOperand.apply(position));
            }
        }
    }

    private void accumulate(Node node, Node share) {
        gradients.merge(node, share, (sum, more) -> b.map(Fn.ADD, sum, more));
    }

    /** Returns the share of a node's gradient that goes to the operand at each position. */
    private IntFunction<Node> rule(Node node, Node g) {
        Node x = node.operand(0);
        return switch (node.kind()) {
            case MAP -> position -> new MapGradients(b).of(node, position, g);
            case CAST -> position -> b.cast(g, x.dtype());
            case BARRIER -> position -> g;
            case RESHAPE -> position -> b.reshape(g, x.shape());
            case PERMUTE -> position -> new ViewGradients(b).permute(node, g);
            case EXPAND -> position -> new ViewGradients(b).expand(node, g);
            case SLICE -> position -> new ViewGradients(b).slice(node, g);
            case PAD -> position -> new ViewGradients(b).pad(node, position, g);
            case CONCAT -> new ViewGradients(b).concat(node, g)::get;
            case WINDOW -> position -> new WindowGradient(b, node).of(g);
            case REDUCE -> position -> new ReductionGradients(b).of(node, g);
            case SCAN -> position -> new ScanGradients(b).of(node, g);
            case CONTRACT -> position -> new ProductGradients(b).contract(node, position, g);
            case CONVOLVE -> position -> new ProductGradients(b).convolve(node, position, g);
            case ATTENTION ->
                position ->
                        new AttentionGradient(b, node.op(Op.Attention.class), node.operands(), node).of(position, g);
            case GATHER -> position -> new IndexGradients(b).gather(node, g);
            case SCATTER -> position -> new IndexGradients(b).scatter(node, position, g);
            case INPUT,
                    CONSTANT,
                    STATE,
                    SIZE,
                    IOTA,
                    RANDOM,
                    BITCAST,
                    STOP_GRADIENT,
                    ROUTINE,
                    READ_SIZES,
                    IF,
                    WHILE,
                    RESULT -> throw new IllegalStateException("no gradient passes through " + node);
        };
    }
}
