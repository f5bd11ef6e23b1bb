package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Translates one graph or body into one block, node by node. */
final class Translator {
    private static final List<Idiom> IDIOMS = Stream.of(
                    QuantisationIdioms.ALL, RowIdioms.ALL, ActivationIdioms.ALL, ResizeIdioms.ALL)
            .flatMap(List::stream)
            .toList();

    final OnnxEmitter e;
    final SizeEdges sizes;
    final Map<Node, QuantisationIdioms.ByteCodes> byteCodes = new HashMap<>();

    private final Set<String> refusals;
    private final Map<Node, Shaped> values = new HashMap<>();
    private final Map<Node, List<Shaped>> results = new HashMap<>();
    private List<Guard> guards = List.of();

    /** The names of whatever has no ONNX form are added to the set. */
    Translator(Set<String> refusals) {
        this.e = new OnnxEmitter();
        this.sizes = new SizeEdges(e);
        this.refusals = refusals;
    }

    private Translator(Translator outer) {
        this.e = outer.e.inner();
        this.sizes = outer.sizes.within(e);
        this.refusals = outer.refusals;
    }

    /** Returns the translation of a subgraph. */
    Translator inner() {
        return new Translator(this);
    }

    /** Returns the outputs of a graph, given its inputs by name. */
    List<Edge> translate(IrGraph original, Map<String, Edge> inputs) {
        IrGraph graph = Preparation.of(original);
        guards = graph.guards();
        for (Node node : graph.nodes()) {
            if (node.op() instanceof Op.Input input) {
                values.put(node, new Shaped(Objects.requireNonNull(inputs.get(input.name())), node.shape()));
            } else if (node.kind() == Kind.ROUTINE) {
                results.put(node, RoutineForms.of(this, node));
            } else if (node.kind().isControl()) {
                results.put(node, ControlForms.of(this, node));
            } else {
                values.put(node, Idiom.first(IDIOMS, this, node).orElseGet(() -> form(node)));
            }
        }
        guards.forEach(sizes::require);
        return Lists.map(graph.outputNodes(), this::edge);
    }

    /** Returns a node's elements in whatever shape they have. */
    Shaped held(Node node) {
        return Objects.requireNonNull(values.get(node));
    }

    /** Returns a node in its own shape. */
    Edge edge(Node node) {
        return edge(node, node.shape());
    }

    Edge edge(Node node, List<Size> shape) {
        Shaped held = held(node);
        if (node.op() instanceof Op.Constant constant) {
            return e.constant(constant.as(new TensorType(node.dtype(), shape)).value());
        }
        return sizes.reshape(held.edge(), held.shape(), shape);
    }

    /** Returns a node for an operator that broadcasts: not repeated, and without the leading axes of length 1. */
    Edge compact(Node node) {
        Node source = Splats.unexpanded(node);
        return edge(
                source, source.shape().stream().dropWhile(size -> size.is(1)).toList());
    }

    /** Tells whether every run that passes the guards has the two sizes equal. */
    boolean areEqual(Size first, Size second) {
        Set<Size> pair = Set.copyOf(List.of(first, second));
        return pair.size() == 1
                || Lists.any(
                        guards,
                        guard -> guard.relation() == Guard.Relation.EQUAL
                                && pair.equals(Set.copyOf(List.of(guard.left(), guard.right()))));
    }

    /** Tells whether, in every run that passes the guards, a window fits a padded axis. False means unknown. */
    boolean fits(Size span, Size length) {
        Size room = length.minus(span);
        return room.isNonNegative()
                || Lists.any(
                        guards,
                        guard -> guard.relation() == Guard.Relation.AT_MOST
                                && guard.right().minus(guard.left()).isAtMost(room));
    }

    /** Notes that something has no ONNX form, and returns a stand-in so that all else that has none is found too. */
    Edge refuse(String what, DType type) {
        refusals.add(what);
        return new Edge(type);
    }

    private Shaped form(Node node) {
        return switch (node.kind()) {
            case CONSTANT -> whole(node, e.constant(node.op(Op.Constant.class).value()));
            case STATE -> WeightForms.of(this, node.op(Op.State.class).variable());
            case SIZE -> new Shaped(sizes.of(node.op(Op.SizeValue.class).size()), List.of(Size.ONE));
            case IOTA -> whole(node, sizes.iota(node.dim(0)));
            case RANDOM -> whole(node, refuse("random numbers", node.dtype()));
            case MAP, CAST, BITCAST -> MapForms.of(this, node);
            case STOP_GRADIENT, BARRIER, RESHAPE -> held(node.operand(0));
            case PERMUTE ->
                whole(
                        node,
                        e.transpose(
                                edge(node.operand(0)), node.op(Op.Permute.class).axes()));
            case EXPAND -> whole(node, e.applyTo(compact(node), "Expand", sizes.vector(node.shape())));
            case SLICE -> whole(node, ViewForms.slice(this, node));
            case PAD -> whole(node, ViewForms.pad(this, node));
            case WINDOW -> whole(node, ViewForms.window(this, node));
            case CONCAT ->
                whole(
                        node,
                        e.concat(
                                Lists.map(node.operands(), this::edge),
                                node.op(Op.Concat.class).axis()));
            case REDUCE -> PoolingForms.of(this, node).orElseGet(() -> FoldForms.reduce(this, node));
            case SCAN -> whole(node, FoldForms.scan(this, node));
            case CONTRACT -> ProductForms.contract(this, node);
            case CONVOLVE -> whole(node, ConvolutionForms.of(this, node, Edge.ABSENT));
            case ATTENTION -> whole(node, ProductForms.attention(this, node));
            case GATHER -> IndexForms.gather(this, node);
            case SCATTER -> whole(node, IndexForms.scatter(this, node));
            case RESULT ->
                Objects.requireNonNull(results.get(node.operand(0)))
                        .get(node.op(Op.Result.class).position());
            case INPUT, ROUTINE, READ_SIZES, IF, WHILE -> throw new IllegalArgumentException(node.toString());
        };
    }

    static Shaped whole(Node node, Edge edge) {
        return new Shaped(edge, node.shape());
    }
}
