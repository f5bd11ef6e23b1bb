package dev.weft.onnx.internal.narrow;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Axes;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import dev.weft.onnx.internal.read.OnnxReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Packs the constant operands of {@code MatMulNBits}, {@code GatherBlockQuantized} and a {@code DequantizeLinear} by blocks into one
 * block-quantised weight, and puts plain operators on its values in the node's place. The operands are read for one node at a time
 * and then dropped, so the model holds each weight once, and as small as in its file.
 *
 * <p>A node that is unusual or wrong stays as it is, for its own lowering to run or to refuse.
 */
public final class BlockWeights {
    private static final String PRODUCT = "com.microsoft.MatMulNBits";
    private static final String LOOKUP = "com.microsoft.GatherBlockQuantized";
    private static final String DEQUANTISE = "DequantizeLinear";

    private static final int GROUP_INDICES = 4;
    private static final int BIAS = 5;

    /** In this opset a slice takes attributes. */
    private static final int OPSET = 9;

    /** The {@code accuracy_level} that lets a product round its activations to 8 bits. */
    private static final long BYTE_ACCURACY = 4;

    private static final long LOOKUP_BLOCK = 128;

    /** A constant, perhaps seen through a reshape. */
    private record Operand(Weight weight, @Nullable Weight shape) {}

    /** Nodes that agree on this share a weight, as tied embeddings do. */
    private record Key(List<Weight> operands, List<Long> shape, int axis, int blockLength, int bits, int defaultZero) {}

    private final OnnxReader reader;
    private final Map<Key, Weight> packed;
    private final Map<String, Operand> constants;
    private final Map<String, Weight> initialisers = new LinkedHashMap<>();
    private final Set<String> consumed;

    private BlockWeights(
            OnnxReader reader, Map<Key, Weight> packed, Map<String, Operand> constants, Set<String> consumed) {
        this.reader = reader;
        this.packed = packed;
        this.constants = new HashMap<>(constants);
        this.consumed = consumed;
    }

    public static boolean occurIn(OnnxGraph graph) {
        return Lists.any(
                graph.nodes(),
                node -> !operandsOf(node).isEmpty() || Lists.any(node.subgraphs(), BlockWeights::occurIn));
    }

    /** Takes a graph whose nodes are in order. The operands that were packed stay in it unused, but are no longer optional inputs. */
    public static OnnxGraph pack(OnnxGraph graph, OnnxReader reader) throws IOException {
        BlockWeights main = new BlockWeights(reader, new HashMap<>(), Map.of(), new HashSet<>());
        try {
            OnnxGraph rewritten = main.rewrite(graph);
            Map<String, TensorType> inputs = new LinkedHashMap<>(graph.inputs());
            inputs.keySet()
                    .removeIf(name ->
                            main.consumed.contains(name) && graph.initialisers().containsKey(name));
            return rewritten.withInterface(inputs, graph.outputs());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private OnnxGraph rewrite(OnnxGraph graph) {
        initialisers.putAll(graph.initialisers());
        constants.keySet().removeAll(graph.definedValues());
        initialisers.forEach((name, weight) -> constants.put(name, new Operand(weight, null)));
        graph.nodes().forEach(this::noteConstant);
        // Products go first, because they decide the form of a weight that a lookup shares.
        IdentityHashMap<OnnxNode, List<OnnxNode>> replacements = new IdentityHashMap<>();
        for (String operator : List.of(PRODUCT, LOOKUP, DEQUANTISE)) {
            for (OnnxNode node : graph.nodes()) {
                if (node.operator().equals(operator)) {
                    replacement(node).ifPresent(nodes -> replacements.put(node, nodes));
                }
            }
        }
        List<OnnxNode> nodes = new ArrayList<>();
        for (OnnxNode node : graph.nodes()) {
            nodes.addAll(replacements.getOrDefault(node, List.of(node.withSubgraphs(this::nested))));
        }
        return graph.withBody(initialisers, nodes);
    }

    private OnnxGraph nested(OnnxGraph subgraph) {
        return new BlockWeights(reader, packed, constants, consumed).rewrite(subgraph);
    }

    private void noteConstant(OnnxNode node) {
        if (node.operator().equals("Constant") && node.attributes().get("value") instanceof Attribute.Tensor tensor) {
            constants.put(node.outputs().get(0), new Operand(tensor.weight(), null));
        } else if (node.operator().equals("Reshape")) {
            Operand data = constants.get(node.input(0));
            Operand shape = constants.get(node.input(1));
            if (data != null && shape != null && shape.shape == null) {
                constants.put(node.outputs().get(0), new Operand(data.weight, shape.weight));
            }
        }
    }

    /** Returns the names of the codes, the scales and any zero points, or nothing if the node has no blocks in a row. */
    private static List<String> operandsOf(OnnxNode node) {
        List<Integer> positions = switch (node.operator()) {
            case PRODUCT -> node.input(GROUP_INDICES).isEmpty() ? List.of(1, 2, 3) : List.of();
            case LOOKUP -> List.of(0, 2, 3);
            case DEQUANTISE -> node.integer("block_size").orElse(0L) > 0 ? List.of(0, 1, 2) : List.of();
            default -> List.of();
        };
        List<String> names = Lists.map(positions, node::input);
        return names.isEmpty() || !names.get(2).isEmpty() ? names : names.subList(0, 2);
    }

    private Optional<List<OnnxNode>> replacement(OnnxNode node) {
        List<String> given = operandsOf(node);
        if (given.isEmpty()
                || !constants.keySet().containsAll(given)
                || node.outputs().size() != 1) {
            return Optional.empty();
        }
        List<Operand> operands = Lists.map(given, name -> Objects.requireNonNull(constants.get(name)));
        Set<Weight> weights = new HashSet<>(Lists.map(operands, Operand::weight));
        operands.stream().map(Operand::shape).filter(Objects::nonNull).forEach(weights::add);
        Optional<List<OnnxNode>> nodes = reader.whileLoaded(
                weights,
                () -> describe(node, operands)
                        .flatMap(
                                codes -> weightOf(node, operands, codes).map(weight -> onValues(node, codes, weight))));
        nodes.ifPresent(any -> consumed.addAll(given));
        return nodes;
    }

    private static Optional<BlockCodes> describe(OnnxNode node, List<Operand> operands) {
        NdArray codes = operands.get(0).weight.value();
        NdArray scales = operands.get(1).weight.value();
        boolean fourBit = operands.get(0).weight.fourBitType().isPresent();
        // The vendor's operators pack unsigned codes into bytes by themselves.
        boolean selfPacked = !node.operator().equals(DEQUANTISE) && !fourBit;
        long bits = selfPacked ? node.integer("bits").orElse(4L) : fourBit ? 4 : Byte.SIZE;
        long blockLength = node.integer("block_size").orElse(node.operator().equals(LOOKUP) ? LOOKUP_BLOCK : 0);
        List<Long> shape = new ArrayList<>(
                node.operator().equals(PRODUCT)
                        ? List.of(
                                node.integer("N").orElse(0L), node.integer("K").orElse(0L))
                        : shapeOf(operands.get(0)));
        long named = node.integer(node.operator().equals(LOOKUP) ? "quantize_axis" : "axis")
                .orElse(1L);
        long axis = named < 0 ? named + shape.size() : named;
        if (!List.of(2L, 4L, 8L).contains(bits)
                || blockLength < 1
                || blockLength > Integer.MAX_VALUE
                || axis < 0
                || axis >= shape.size()
                || (selfPacked && (codes.dtype() != DType.U8 || axis != shape.size() - 1))) {
            return Optional.empty();
        }
        int inByte = selfPacked ? Byte.SIZE / (int) bits : 1;
        if (node.operator().equals(LOOKUP)) {
            shape.set((int) axis, shape.get((int) axis) * inByte);
        }
        List<Long> blocks = Axes.with(shape, (int) axis, (shape.get((int) axis) + blockLength - 1) / blockLength);
        if (!selfPacked && !shapeOf(operands.get(1)).equals(blocks)) {
            return Optional.empty();
        }
        NdArray zeros = operands.size() > 2 ? operands.get(2).weight.value() : null;
        return Optional.of(new BlockCodes(
                shape,
                (int) axis,
                (int) blockLength,
                (int) bits,
                new BlockCodes.Fields(codes, inByte),
                scales,
                zeros == null
                        ? null
                        : new BlockCodes.Fields(zeros, zeros.dtype().isFloat() ? 1 : inByte),
                selfPacked ? 1 << (bits - 1) : 0));
    }

    /** A size that a reshape leaves open stays negative or 0, which no weight is packed with. */
    private static List<Long> shapeOf(Operand operand) {
        long[] shape = operand.shape == null
                ? operand.weight.value().shape()
                : operand.shape.value().toLongArray();
        return Arrays.stream(shape).boxed().toList();
    }

    private Optional<Weight> weightOf(OnnxNode node, List<Operand> operands, BlockCodes codes) {
        Key key = new Key(
                Lists.map(operands, Operand::weight),
                codes.shape(),
                codes.axis(),
                codes.blockLength(),
                codes.bits(),
                codes.defaultZero());
        boolean mayRound = node.integer("accuracy_level").orElse(0L) == BYTE_ACCURACY;
        return Optional.ofNullable(packed.computeIfAbsent(
                key,
                unseen -> codes.pack(mayRound)
                        .map(constant -> new Weight(operands.get(0).weight.name(), constant))
                        .orElse(null)));
    }

    /** Returns nodes that view the weight as the model has it, and then do the rest of the node's work. */
    private List<OnnxNode> onValues(OnnxNode node, BlockCodes codes, Weight weight) {
        NodeChain chain = new NodeChain(node, OPSET, define(node, "blocks", weight));
        int last = codes.shape().size() - 1;
        chain.then(
                "Slice", Map.of("axes", List.of((long) last), "starts", List.of(0L), "ends", List.of(codes.depth())));
        List<Long> axes = new ArrayList<>(LongStream.range(0, last).boxed().toList());
        axes.add(node.operator().equals(PRODUCT) ? 0 : codes.axis(), (long) last);
        chain.then("Transpose", Map.of("perm", axes));
        if (node.operator().equals(LOOKUP)) {
            chain.then(
                    "Gather", Map.of("axis", List.of(node.integer("gather_axis").orElse(0L))), node.input(1));
        }
        // A scale of 1 gives the values the model's type, and unlike a cast does not round them to it.
        Weight one = new Weight("one", NdArray.scalar(codes.scales().dtype(), 1.0));
        chain.then(
                DEQUANTISE,
                Map.of("output_dtype", List.of(node.integer("output_dtype").orElse(0L))),
                define(node, "one", one));
        if (node.operator().equals(PRODUCT)) {
            chain.asSecondOf("MatMul", node.input(0));
            if (!node.input(BIAS).isEmpty()) {
                chain.then("Add", Map.of(), node.input(BIAS));
            }
        }
        return chain.nodes();
    }

    private String define(OnnxNode node, String role, Weight weight) {
        String name = node.outputs().get(0) + "#" + role;
        initialisers.put(name, weight);
        return name;
    }
}
