package dev.weft.onnx.internal.lower;

import dev.weft.internal.graph.Node;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The supported operators of one domain. Each family enters its own, by their names within the domain. */
public final class OperatorTable {
    private final String prefix;
    private final Map<String, Operator> operators = new HashMap<>();

    /** The prefix is the domain and a dot, or empty for ONNX's own operators. */
    public OperatorTable(String prefix) {
        this.prefix = prefix;
    }

    /** How one operator is lowered, and what it needs to know of its operands. */
    public static final class Operator {
        private final Function<Call, List<ModelValue>> lowering;
        private Set<Integer> staticInputs = Set.of();
        private Set<Integer> typeOnlyInputs = Set.of();
        private int mostInputs = Integer.MAX_VALUE;
        private @Nullable Set<String> attributes;

        private Operator(Function<Call, List<ModelValue>> lowering) {
            this.lowering = lowering;
        }

        /**
         * Declares all that the lowering reads. A vendor adds inputs and attributes to its operators without a new version,
         * and ignoring one would give wrong results.
         */
        public Operator understands(int inputCount, String... attributeNames) {
            mostInputs = inputCount;
            attributes = Set.of(attributeNames);
            return this;
        }

        /** Names the first of a node's inputs or attributes that the lowering would not read. */
        public Optional<String> lack(OnnxNode node) {
            for (int position = mostInputs; position < node.inputs().size(); position++) {
                if (!node.input(position).isEmpty()) {
                    return Optional.of("input " + position);
                }
            }
            Set<String> known = attributes;
            return known == null
                    ? Optional.empty()
                    : node.attributes().keySet().stream()
                            .filter(name -> !known.contains(name))
                            .findFirst()
                            .map(name -> "attribute '" + name + "'");
        }

        /** Declares the operands whose values the lowering may ask for. */
        public void withStaticInputs(Integer... positions) {
            staticInputs = Set.of(positions);
        }

        /** Declares the operands of which only the type and shape count. */
        public void withTypeOnlyInputs(Integer... positions) {
            typeOnlyInputs = Set.of(positions);
        }

        public boolean needsAtCompileTime(int position) {
            return staticInputs.contains(position);
        }

        public boolean readsValueOf(int position) {
            return !typeOnlyInputs.contains(position);
        }

        /** Returns the outputs in order. Those at the end that the node does not ask for may be left out. */
        public List<ModelValue> lower(Call call) {
            return lowering.apply(call);
        }
    }

    /** Enters an operator with one output. */
    public Operator add(String name, Function<Call, Node> lowering) {
        return addMultiple(name, call -> List.of(lowering.apply(call)));
    }

    public Operator addMultiple(String name, Function<Call, List<Node>> lowering) {
        return addValues(
                name,
                call -> lowering.apply(call).stream()
                        .<ModelValue>map(ModelValue.Tensor::new)
                        .toList());
    }

    /** Enters an operator whose one output may be a sequence. */
    public Operator addValue(String name, Function<Call, ModelValue> lowering) {
        return addValues(name, call -> List.of(lowering.apply(call)));
    }

    /** Enters an operator with several outputs that may be sequences. */
    public Operator addValues(String name, Function<Call, List<ModelValue>> lowering) {
        Operator operator = new Operator(lowering);
        if (operators.put(prefix + name, operator) != null) {
            throw new IllegalStateException(name + " is entered twice");
        }
        return operator;
    }

    /** Looks up a name as a node has it, after its domain. */
    public Optional<Operator> find(String name) {
        return Optional.ofNullable(operators.get(name));
    }

    public Set<String> names() {
        return new TreeSet<>(operators.keySet());
    }
}
