package dev.weft.internal.schedule;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.CanonicalKernel;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.kernel.LoopSimplifier;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.ScatterKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.schedule.Group.Output;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns a finished group into a step: an expression for each access, then a kernel in canonical form. */
final class StepAssembler {
    /** Bounds the arguments of a kernel that takes a table apart. */
    private static final int MOST_PICKS = 8;

    private final Group group;
    private final Exprs exprs = new Exprs();
    private final Map<Access, Expr> elements = new HashMap<>();
    private final Map<Var, Expr> lookups = new HashMap<>();
    private final Map<Node, Buffer> buffers = new LinkedHashMap<>();
    private final Set<Node> computed = new LinkedHashSet<>();

    private StepAssembler(Group group) {
        this.group = group;
    }

    /** Assembles the step, taking its kernel from {@code distinct} if an earlier step has the same one. */
    static Step assemble(Group group, boolean once, Map<String, Kernel> distinct) {
        StepAssembler assembler = new StepAssembler(group);
        CanonicalKernel canonical = CanonicalKernel.of(LoopSimplifier.simplify(assembler.kernel()));
        Kernel kernel = distinct.computeIfAbsent(KernelPrinter.print(canonical.kernel()), key -> canonical.kernel());
        List<Node> stored = List.copyOf(assembler.buffers.keySet());
        List<Value> values = canonical.buffers().stream()
                .map(buffer -> new Value(group.order.concats().holder(stored.get(buffer.slot()))))
                .toList();
        List<Size> sizes = canonical.dimensions().stream()
                .map(name -> group.arguments.getOrDefault(name, Size.symbol(name)))
                .toList();
        assembler.computed.add(group.root);
        List<Node> nodes = assembler.computed.stream()
                .sorted(Comparator.comparingInt(Node::id))
                .toList();
        return new Step(kernel, summary(nodes), values, sizes, nodes, once);
    }

    private static String summary(List<Node> nodes) {
        Map<String, Long> counts = nodes.stream()
                .filter(node -> !node.kind().isPureView())
                .collect(Collectors.groupingBy(GraphPrinter::label, LinkedHashMap::new, Collectors.counting()));
        return counts.isEmpty()
                ? "copy"
                : counts.entrySet().stream()
                        .map(entry -> entry.getKey() + (entry.getValue() > 1 ? " x" + entry.getValue() : ""))
                        .collect(Collectors.joining(", "));
    }

    private Kernel kernel() {
        for (int i = group.accesses.size() - 1; i >= 0; i--) {
            Access access = group.accesses.get(i);
            elements.put(access, access.operands == null ? load(access) : compute(access, access.operands));
        }
        Kernel draft = switch (group.shape) {
            case POINTWISE -> new PointwiseKernel(group.loops, stores(false));
            case ROW -> new RowKernel(group.nests.get(0), group.nests.get(1), stores(true), stores(false));
            case CONTRACTION -> contraction(Objects.requireNonNull(group.anchor));
            case CONVOLUTION -> convolution(Objects.requireNonNull(group.anchor));
            case ATTENTION -> attention(Objects.requireNonNull(group.anchor));
            case CHAIN -> chain(Objects.requireNonNull(group.anchor));
            case SCATTER -> scatter(Objects.requireNonNull(group.anchor));
            case ROUTINE -> throw new IllegalStateException("a routine has no expressions");
        };
        return new Resolver().rewrite(draft, draft.nests());
    }

    private List<Expr> factors(Access access) {
        return Objects.requireNonNull(access.operands).stream()
                .map(operand -> exprs.cast(element(operand), access.node.dtype()))
                .map(operand -> exprs.cast(operand, accumulator(operand.dtype())))
                .toList();
    }

    private Kernel attention(Access access) {
        List<Expr> operands = new ArrayList<>(Objects.requireNonNull(access.operands).stream()
                .map(operand -> widen(element(operand)))
                .toList());
        if (AttentionOperands.of(operands).mask() == null) {
            operands.add(3, exprs.constant(operands.get(0).dtype(), 0));
        }
        return AttentionKernel.of(group.nests, operands, access.node.op(Op.Attention.class), stores(false));
    }

    private Kernel chain(Access access) {
        List<Expr> operands = new ArrayList<>(factors(access));
        Combiner combiner = Combiner.SUM;
        if (access.node.op() instanceof Op.Reduce fold) {
            combiner = fold.combiner();
            operands.add(exprs.constant(access.node.dtype(), 1));
        } else if (group.links.isEmpty()) {
            return contraction(access);
        }
        group.links.forEach(link -> operands.addAll(factors(link)));
        return ChainKernel.of(group.nests, operands, combiner, stores(false));
    }

    private Kernel contraction(Access access) {
        return ContractionKernel.of(group.nests, factors(access), stores(false));
    }

    private Kernel convolution(Access access) {
        return ConvolutionKernel.of(
                group.nests, ConvolutionKernel.Stencil.of(access.node), factors(access), stores(false));
    }

    private Kernel scatter(Access indices) {
        lookUp(Objects.requireNonNull(group.scatterPosition), element(indices));
        return new ScatterKernel(
                group.nests.get(0),
                group.nests.get(1).get(0),
                group.root.op(Op.Scatter.class).combiner(),
                stores(false).get(0));
    }

    private List<Store> stores(boolean oncePerRow) {
        List<Store> stores = new ArrayList<>();
        for (Output output : group.outputs) {
            if (output.oncePerRow() == oncePerRow) {
                stores.add(new Store(buffer(output.target()), output.position(), element(output.source())));
            }
        }
        return stores;
    }

    private Expr load(Access access) {
        Node node = access.node;
        if (Cone.isLiteral(node)) {
            return exprs.constant(node.op(Op.Constant.class).value());
        }
        if (node.type().count().is(0)) {
            return exprs.constant(node.dtype(), 0);
        }
        return exprs.load(buffer(node), positionOf(access), access.site.guards());
    }

    /** Kernels that each take their own element of a computed table, as dropouts take their keys, are then one kernel. */
    private Index positionOf(Access access) {
        Index address = access.address();
        boolean picks = address.terms().isEmpty()
                && !access.node.type().count().is(1)
                && new Value(access.node).origin() == Value.Origin.COMPUTED
                && access.site.role() == Access.Role.BODY
                && group.arguments.size() < MOST_PICKS;
        return picks ? Index.of(group.argument(address.offset())) : address;
    }

    private Expr compute(Access access, List<Access> operandAccesses) {
        Node node = access.node;
        DType dtype = node.dtype();
        List<Expr> operands = operandAccesses.stream().map(this::element).toList();
        computed.add(node);
        if (group.shape == Kernel.Shape.CHAIN && !Cone.isInlined(node)) {
            return exprs.product(dtype, group.links.indexOf(access) + 1);
        }
        return switch (node.kind()) {
            case SIZE ->
                exprs.position(dtype, Index.of(node.op(Op.SizeValue.class).size()));
            case IOTA -> exprs.position(dtype, access.site.coordinates().get(0));
            case MAP -> exprs.apply(node.op(Op.Apply.class).fn(), operands);
            case CAST -> exprs.cast(operands.get(0), dtype);
            case BITCAST -> exprs.bitcast(operands.get(0), dtype);
            case PAD, CONCAT -> choosePiece(access, operands);
            case GATHER -> {
                lookUp(Objects.requireNonNull(access.lookup), operands.get(1));
                yield operands.get(0);
            }
            case REDUCE -> exprs.cast(exprs.reduce(node.op(Op.Reduce.class).combiner(), widen(operands.get(0))), dtype);
            case SCAN -> {
                Op.Scan scan = node.op(Op.Scan.class);
                Expr operand = operands.get(0);
                yield node.dim(scan.axis()).is(1)
                        ? operand
                        : exprs.cast(exprs.scan(scan.combiner(), widen(operand)), dtype);
            }
            case CONTRACT, CONVOLVE, ATTENTION -> exprs.cast(exprs.product(accumulator(dtype)), dtype);
            default -> operands.get(0);
        };
    }

    /** Tests the pieces from the last to the first; a pad's last piece is its fill. */
    private Expr choosePiece(Access access, List<Expr> pieces) {
        Expr chosen = pieces.get(pieces.size() - 1);
        for (int piece = pieces.size() - 2; piece >= 0; piece--) {
            List<Index> bounds = OperandSites.withinPiece(access, piece);
            Expr rest = chosen;
            chosen = exprs.where(exprs.holds(bounds.get(1)), pieces.get(piece), rest);
            if (access.node.kind() == Kind.PAD) {
                chosen = exprs.where(exprs.holds(bounds.get(0)), chosen, rest);
            }
        }
        return chosen;
    }

    /** Counts a negative index from the end, and clamps: a bad one is reported by the graph's index check. */
    private void lookUp(Var variable, Expr index) {
        Expr zero = exprs.constant(DType.I64, 0);
        Expr position = exprs.cast(index, DType.I64);
        if (!index.dtype().isUnsigned()) {
            Expr fromEnd = exprs.apply(Fn.ADD, position, exprs.position(DType.I64, Index.of(variable.extent())));
            position = exprs.where(exprs.apply(Fn.LT, position, zero), fromEnd, position);
        }
        Expr last = exprs.position(DType.I64, Index.of(variable.extent().minus(1)));
        lookups.put(variable, exprs.apply(Fn.MAX, exprs.apply(Fn.MIN, position, last), zero));
    }

    private Expr widen(Expr value) {
        return value.dtype().isHalf() ? exprs.cast(value, DType.F32) : value;
    }

    private static DType accumulator(DType result) {
        if (result.isFloat()) {
            return result == DType.F64 ? DType.F64 : DType.F32;
        }
        return result.bits() == Long.SIZE ? DType.I64 : DType.I32;
    }

    private Expr element(Access access) {
        return Objects.requireNonNull(elements.get(access.twin != null ? access.twin : access));
    }

    private Buffer buffer(Node node) {
        int slot = buffers.size();
        return buffers.computeIfAbsent(node, unused -> new Buffer(slot, node.dtype()));
    }

    /** Replaces the variables that are not loops of the kernel: split and rebased loops, and looked-up positions. */
    private final class Resolver extends Rewriter {
        Resolver() {
            super(new Exprs());
        }

        @Override
        protected Index variable(Var loop) {
            Expr position = lookups.get(loop);
            if (position != null) {
                return Index.of(new Part.Lookup(rewrite(position), loop.extent()));
            }
            Index replacement = group.replacements.get(loop);
            return replacement == null ? Index.of(loop) : rewrite(replacement);
        }
    }
}
