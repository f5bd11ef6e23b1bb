package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One node while it is lowered: its operands as graph nodes, and checked access to its attributes. */
public final class Call {

    private final OnnxNode node;
    private final List<Optional<ModelValue>> operands;
    private final LoweringContext context;
    private final Surroundings surroundings;

    public Call(
            OnnxNode node, List<Optional<ModelValue>> operands, LoweringContext context, Surroundings surroundings) {
        this.node = node;
        this.operands = operands;
        this.context = context;
        this.surroundings = surroundings;
    }

    /** Finding a logger starts the logging framework, which most imports do without. */
    public static System.Logger logger() {
        return System.getLogger("dev.weft.onnx");
    }

    /** Returns this node with other operands, for an operator that is another one with steps before it. */
    public Call withInputs(List<Optional<Node>> inputs) {
        return with(node, Lists.map(inputs, input -> input.map(ModelValue.Tensor::new)));
    }

    public Call withInputs(Node... inputs) {
        return withInputs(Lists.map(List.of(inputs), Optional::of));
    }

    public Call withAttributes(Map<String, Attribute> attributes) {
        return with(node.withAttributes(attributes), operands);
    }

    private Call with(OnnxNode otherNode, List<Optional<ModelValue>> otherOperands) {
        return new Call(otherNode, otherOperands, context, surroundings);
    }

    public GraphBuilder builder() {
        return context.builder();
    }

    public NodeMath math() {
        return new NodeMath(builder(), operator());
    }

    public StaticValues statics() {
        return context.statics();
    }

    public DataSizes dataSizes() {
        return context.dataSizes();
    }

    public WholeFloats wholeFloats() {
        return context.wholeFloats();
    }

    public RandomStreams randomStreams() {
        return context.randomStreams();
    }

    public Guesses guesses() {
        return context.guesses();
    }

    /** Casts, and rounds even to a 16-bit float, which a plain cast within an operator does not. */
    public Node roundedTo(Node x, DType type) {
        return type == DType.F32 ? wholeFloats().toFloat(x) : context.widening().rounded(x, type);
    }

    public String operator() {
        return node.operator();
    }

    public int opset() {
        return node.opset();
    }

    public int outputCount() {
        return node.outputs().size();
    }

    public boolean wantsOutput(int position) {
        return position < outputCount() && !node.outputs().get(position).isEmpty();
    }

    public int inputCount() {
        return operands.size();
    }

    public Optional<Node> optionalInput(int position) {
        return hasInput(position) ? Optional.of(input(position)) : Optional.empty();
    }

    public boolean hasInput(int position) {
        return position < operands.size() && operands.get(position).isPresent();
    }

    public ModelValue value(int position) {
        if (!hasInput(position)) {
            throw new InvalidInputException("input " + position + " is missing");
        }
        return operands.get(position).orElseThrow();
    }

    public Node input(int position) {
        return value(position).asTensor();
    }

    public List<Node> sequence(int position) {
        if (value(position) instanceof ModelValue.Sequence sequence) {
            return sequence.elements();
        }
        throw invalid("input " + position + " must be a sequence");
    }

    /** Returns an operand that must have at least the given rank. */
    public Node input(int position, int leastRank) {
        Node input = input(position);
        require(input.rank() >= leastRank, "input " + position + " needs rank " + leastRank + " or more");
        return input;
    }

    /** Returns an operand that must have the given shape. */
    public Node input(int position, List<Size> shape) {
        Node input = input(position);
        return Broadcasting.exactly(
                builder(),
                input,
                shape,
                () -> operator() + ": input " + position + " is " + input.shape() + " and must be " + shape);
    }

    /** Returns the operands of an operator that takes one or more. */
    public List<Node> inputs() {
        return IntStream.range(0, Math.max(1, operands.size()))
                .mapToObj(this::input)
                .toList();
    }

    /** Returns the elements of an operand that gives sizes, which may be dynamic or depend on data. */
    public List<Size> sizes(int position) {
        return dataSizes().counts(input(position));
    }

    /** Returns a count that the lowering has worked out, as a size. Messages call it by the given words. */
    public Size size(Node count, String what) {
        return dataSizes().known(count).orElseGet(() -> builder().readSize(count, what));
    }

    /** Returns the elements of an operand that has one for each axis of the result. */
    public List<Size> shape(int position) {
        List<Size> shape = sizes(position);
        ModelLimits.require(shape.size(), ModelLimits.RANK, "axes");
        return dataSizes().shortened(shape);
    }

    /** Returns the value of an operand that constants, or else the sizes of the waiting run, must decide. */
    public NdArray constant(int position) {
        NdArray value = statics().fixed(input(position)).orElseThrow(() -> notStatic(position));
        ModelLimits.require(value.size(), ModelLimits.STATIC_ELEMENTS, "elements in input " + position);
        return value;
    }

    /** Returns the one element of an operand that must be a constant. */
    public NdArray constantScalar(int position) {
        NdArray value = constant(position);
        require(value.size() == 1, "input " + position + " must hold one value");
        return value;
    }

    /** Returns a condition as a bool of rank 0. */
    public Node condition(Node value) {
        require(!value.type().count().differsFrom(Size.ONE), "the condition must be one value");
        return builder().cast(builder().reshape(value, List.of()), DType.BOOL);
    }

    /** Returns the value of a condition, if constants or the sizes of the waiting run decide it. */
    public Optional<Boolean> outcome(Node condition) {
        return dataSizes()
                .known(condition)
                .filter(statics().assumptions()::knows)
                .map(truth -> statics().fix(truth, "the condition") != 0);
    }

    /** See {@link Surroundings#lower}. */
    public List<ModelValue> lower(OnnxGraph subgraph, List<ModelValue> arguments) {
        return Lists.map(lowerAsItIs(subgraph, arguments), result -> result.used(builder()));
    }

    /** As {@link #lower}, for a branch, whose results may stay {@linkplain ModelValue.Unsure unsure}. */
    public List<ModelValue> lowerBranch(OnnxGraph branch) {
        return lowerAsItIs(branch, List.of());
    }

    private List<ModelValue> lowerAsItIs(OnnxGraph subgraph, List<ModelValue> arguments) {
        require(
                subgraph.parameters().size() == arguments.size(),
                "a subgraph must take " + arguments.size() + " values");
        return surroundings.lower(subgraph, arguments);
    }

    /** Returns the one element of an operand, with rank 0. */
    public Node scalarInput(int position) {
        return builder().reshape(input(position), List.of());
    }

    /** Returns integers that early opsets give as an attribute and later ones as a constant operand. */
    public Optional<List<Long>> integers(String name, int position) {
        if (has(name) || !hasInput(position)) {
            return integers(name);
        }
        return Optional.of(
                Arrays.stream(constant(position).toLongArray()).boxed().toList());
    }

    /** Returns sizes that early opsets give as an attribute and later ones as an operand. */
    public List<Size> sizes(String name, int position) {
        return integers(name)
                .map(values -> values.stream().map(Size::of).toList())
                .orElseGet(() -> sizes(position));
    }

    public Map<String, Attribute> attributes() {
        return node.attributes();
    }

    public boolean has(String name) {
        return node.attributes().containsKey(name);
    }

    public Optional<List<Long>> integers(String name) {
        return attribute(name, Attribute.Integers.class).map(Attribute.Integers::values);
    }

    public long integer(String name) {
        return single(name, integers(name).orElseThrow(() -> missing(name)));
    }

    public long integer(String name, long fallback) {
        return has(name) ? integer(name) : fallback;
    }

    /** Returns an attribute that counts something and must be at least 1. */
    public long positive(String name) {
        long value = integer(name);
        require(value >= 1 && value <= Integer.MAX_VALUE, "attribute '" + name + "' is " + value);
        return value;
    }

    public boolean flag(String name, boolean fallback) {
        return integer(name, fallback ? 1 : 0) != 0;
    }

    public Optional<List<Float>> reals(String name) {
        return attribute(name, Attribute.Floats.class).map(Attribute.Floats::values);
    }

    public double real(String name, float fallback) {
        return reals(name).map(values -> single(name, values)).orElse(fallback);
    }

    public String text(String name, String fallback) {
        return attribute(name, Attribute.Text.class).map(Attribute.Text::value).orElse(fallback);
    }

    public Optional<List<String>> texts(String name) {
        return attribute(name, Attribute.Texts.class).map(Attribute.Texts::values);
    }

    /** Returns a list that may be long, and is empty if the attribute is missing. Do not change it. */
    public long[] longs(String name) {
        return attribute(name, Attribute.Integers.class)
                .map(Attribute.Integers::array)
                .orElse(new long[0]);
    }

    /** As {@link #longs}. */
    public float[] floats(String name) {
        return attribute(name, Attribute.Floats.class)
                .map(Attribute.Floats::array)
                .orElse(new float[0]);
    }

    public Optional<Op.Constant> tensor(String name) {
        return attribute(name, Attribute.Tensor.class)
                .map(tensor -> tensor.weight().constant());
    }

    public OnnxGraph graph(String name) {
        return attribute(name, Attribute.Subgraph.class)
                .orElseThrow(() -> missing(name))
                .graph();
    }

    /** Returns the element type that an attribute names; 0 stands for the fallback. */
    public DType type(String name, DType fallback) {
        long code = integer(name, 0);
        return code == 0 ? fallback : ElementTypes.of(code);
    }

    /** Returns the attribute {@code axis} as an axis of the tensor. */
    public int axis(Node x, long fallback) {
        return resolveAxis(integer("axis", fallback), x.rank());
    }

    public int resolveAxis(long axis, int rank) {
        require(axis >= -rank && axis < rank, "there is no axis " + axis + " at rank " + rank);
        return (int) (axis < 0 ? axis + rank : axis);
    }

    public List<Integer> resolveAxes(List<Long> axes, int rank) {
        List<Integer> resolved =
                axes.stream().map(axis -> resolveAxis(axis, rank)).toList();
        require(new HashSet<>(resolved).size() == resolved.size(), "an axis is repeated");
        return resolved;
    }

    /** Tells the user of a doubt that does not stop the import. */
    public void warn(String doubt) {
        logger().log(System.Logger.Level.WARNING, node + ": " + doubt);
    }

    public void require(boolean condition, String complaint) {
        if (!condition) {
            throw invalid(complaint);
        }
    }

    /** Refuses a use that the operator allows and Weft lacks. */
    public void refuseIf(boolean condition, String feature) {
        if (condition) {
            throw new UnsupportedModelException("unsupported: " + feature);
        }
    }

    /** Returns the failure for operands or attributes that the operator does not allow. */
    public InvalidInputException invalid(String complaint) {
        String types = operands.stream()
                .limit(8)
                .map(operand -> operand.map(Call::describe).orElse("none"))
                .collect(Collectors.joining(", "));
        return new InvalidInputException(complaint + (types.isEmpty() ? "" : ". The inputs are " + types));
    }

    /** Returns the failure for a text attribute that has none of its allowed values. */
    public InvalidInputException unknownChoice(String name) {
        return new InvalidInputException("attribute '" + name + "' cannot be '" + text(name, "") + "'");
    }

    private static String describe(ModelValue value) {
        return value instanceof ModelValue.Tensor tensor ? tensor.node().type().toString() : "a sequence";
    }

    private NotStaticException notStatic(int position) {
        return NotStaticException.of("input " + position + " ('" + node.inputs().get(position) + "')", input(position));
    }

    private <T extends Attribute> Optional<T> attribute(String name, Class<T> kind) {
        Attribute attribute = node.attributes().get(name);
        if (attribute != null && !kind.isInstance(attribute)) {
            throw new InvalidInputException("attribute '" + name + "' has the wrong type");
        }
        return Optional.ofNullable(kind.cast(attribute));
    }

    private static <T> T single(String name, List<T> values) {
        if (values.size() != 1) {
            throw new InvalidInputException("attribute '" + name + "' must hold one value");
        }
        return values.get(0);
    }

    private static InvalidInputException missing(String name) {
        return new InvalidInputException("attribute '" + name + "' is missing");
    }
}
