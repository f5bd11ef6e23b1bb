package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A part of a model, or a whole one: it owns state and other layers, and records operations into whichever graph its
 * input belongs to. All those graphs share the state.
 *
 * <p>A model extends this class and declares its parts with {@link #child} and {@link #parameter}. Their names are
 * joined by dots, as in PyTorch's {@code state_dict}. Listing, saving or loading the weights fails if a field holds a
 * layer that was never declared, unless the field is {@code transient}.
 *
 * <p>The layers of this package compute in the type of their input. Giving a 16-bit input to f32 parameters is mixed
 * precision.
 */
public abstract class Layer {
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final Map<String, Parameter> buffers = new LinkedHashMap<>();
    private final Map<String, Layer> children = new LinkedHashMap<>();
    /** The first layer that declared this one as its child. */
    private @Nullable Layer parent;

    private String nameInParent = "";

    /** Creates a layer with no parts. */
    protected Layer() {}

    /** Returns what training changes by gradient, this layer's own first. A shared parameter has its first name. */
    public final Map<String, State<Tensor>> parameters() {
        requireRegisteredLayers();
        Map<String, Parameter> trained = weights(false);
        Set<Parameter> seen = new HashSet<>();
        trained.values().removeIf(parameter -> !parameter.isTrained() || !seen.add(parameter));
        return Collections.unmodifiableMap(statesOf(trained));
    }

    /**
     * Returns the parameters and the buffers: all that a checkpoint must hold of this layer. Pretrained weights that have
     * never been trained are constants, and not among them.
     */
    public final Map<String, State<Tensor>> states() {
        return Collections.unmodifiableMap(statesOf(allWeights()));
    }

    /** Returns the names of all the parameters and buffers, frozen or not. */
    public final Set<String> names() {
        return Collections.unmodifiableSet(allWeights().keySet());
    }

    /** Returns a copy of the value of each of the {@link #names()}, ready for {@link dev.weft.io.Safetensors}. */
    public final Map<String, NdArray> snapshot() {
        Map<String, Parameter> all = allWeights();
        Map<String, NdArray> ofStates = State.snapshotAll(statesOf(all));
        Map<String, NdArray> values = new LinkedHashMap<>();
        all.forEach((name, weight) -> values.put(name, weight.isState() ? ofStates.get(name) : weight.value()));
        return values;
    }

    /** Takes the parameters whose names pass the test out of {@link #parameters()}. */
    public final void freeze(Predicate<String> names) {
        chosen("freeze", names).forEach(parameter -> parameter.setTrained(false));
    }

    /** Puts the parameters whose names pass the test in {@link #parameters()}. Do so before recording a graph. */
    public final void unfreeze(Predicate<String> names) {
        chosen("unfreeze", names).forEach(parameter -> parameter.setTrained(true));
    }

    /**
     * Sets every one of the {@link #names()}. Values of 16 bits are widened, and a shared parameter needs only one of its
     * names. If any other name, type or shape differs, it throws and sets none.
     */
    public final void load(Map<String, NdArray> values) {
        new WeightLoading(allWeights(), values).whole();
    }

    /** As {@link #load(Map)}, from a safetensors file, an index of shards, or the folder that holds either. */
    public final void load(Path checkpoint) throws IOException {
        load(WeightLoading.read(checkpoint, name -> name, names()));
    }

    /** Sets the weights for which there is a value of the same name and shape, and reports the others. */
    public final LoadReport loadPart(Map<String, NdArray> values) {
        return new WeightLoading(allWeights(), values).part();
    }

    /** As {@link #loadPart(Map)}, from a checkpoint as {@link #load(Path)} takes it. */
    public final LoadReport loadPart(Path checkpoint) throws IOException {
        return loadPart(checkpoint, name -> name);
    }

    /** As {@link #loadPart(Path)}, with a function from the checkpoint's names to this layer's. */
    public final LoadReport loadPart(Path checkpoint, UnaryOperator<String> rename) throws IOException {
        return loadPart(WeightLoading.read(checkpoint, rename, names()));
    }

    /** Returns this layer's name in the outermost model that it is part of, which is empty for that model itself. */
    public final String path() {
        return parent == null ? "" : join(parent.path(), nameInParent);
    }

    /** Declares a value that training changes by gradient. */
    protected final State<Tensor> parameter(String name, NdArray initial) {
        return parameter(name, Parameter.of(initial)).state();
    }

    /** Declares a parameter, and returns it. One that is declared under several names is tied. */
    protected final Parameter parameter(String name, Parameter parameter) {
        declare(parameters, name, parameter).adoptBy(this, name);
        return parameter;
    }

    /** Declares a value that is saved with the layer but has no gradient, such as a running mean. */
    protected final State<Tensor> buffer(String name, NdArray initial) {
        Parameter buffer = declare(buffers, name, Parameter.of(initial));
        buffer.adoptBy(this, name);
        return buffer.state();
    }

    /** Declares a layer inside this one, and returns it. */
    protected final <L extends Layer> L child(String name, L layer) {
        Layer declared = declare(children, name, layer);
        if (declared.parent == null) {
            declared.parent = this;
            declared.nameInParent = name;
            declared.weights(true).values().forEach(Parameter::renameState);
        }
        return layer;
    }

    /** Reads a parameter into the input's graph, rounded to the input's type if that is a 16-bit float. */
    protected static Tensor read(State<Tensor> parameter, AbstractTensor<?> input) {
        requireInputFor(parameter.dtype(), input);
        return input.graph().read(parameter).cast(input.dtype());
    }

    static void requireInputFor(DType parameters, AbstractTensor<?> input) {
        if (input.dtype() != parameters && !input.dtype().isHalf()) {
            throw new InvalidInputException("a layer of " + parameters + " parameters cannot take the input " + input
                    + ". Cast it to " + parameters + ", or to f16 or bf16 for mixed precision.");
        }
    }

    static String join(String outer, String inner) {
        return outer.isEmpty() || inner.isEmpty() ? outer + inner : outer + "." + inner;
    }

    /** Returns the paths of this layer and of those around it, by the names of their classes. The innermost wins. */
    final Map<String, String> pathsByClass() {
        Map<String, String> paths = parent == null ? new HashMap<>() : parent.pathsByClass();
        for (Class<?> type = getClass(); type != Layer.class; type = type.getSuperclass()) {
            paths.put(type.getName(), path());
        }
        return paths;
    }

    /** Returns the matrices that LoRA can wrap, by the names of their products. */
    final Map<String, Parameter> products() {
        Map<String, Parameter> products = new LinkedHashMap<>();
        Set<Parameter> seen = new HashSet<>();
        visit(
                "",
                (path, layer) -> layer.parameters.forEach((name, parameter) -> parameter
                        .product(name)
                        .filter(product -> seen.add(parameter))
                        .ifPresent(product -> products.put(join(path, product), parameter))));
        return products;
    }

    /** Returns the parameters, each followed by those of its update, in a new map. */
    final Map<String, Parameter> weights(boolean withBuffers) {
        Map<String, Parameter> all = new LinkedHashMap<>();
        visit("", (path, layer) -> {
            BiConsumer<String, Parameter> add = (name, weight) -> {
                if (all.putIfAbsent(join(path, name), weight) != null) {
                    throw new InvalidInputException(
                            "a model has two states named '" + join(path, name) + "'. Rename one.");
                }
            };
            layer.parameters.forEach((name, parameter) -> parameter.forEachPart(name, add));
            if (withBuffers) {
                layer.buffers.forEach(add);
            }
        });
        return all;
    }

    private Map<String, Parameter> allWeights() {
        requireRegisteredLayers();
        return weights(true);
    }

    /** A layer may refer to one that is declared elsewhere, as it does to share weights, and to the model around it. */
    private void requireRegisteredLayers() {
        Layer model = this;
        while (model.parent != null) {
            model = model.parent;
        }
        Set<Parameter> declared = new HashSet<>(model.weights(true).values());
        ForgottenLayers search = new ForgottenLayers(layer -> layer.parent == null
                && !declared.containsAll(layer.weights(true).values()));
        visit("", (path, layer) -> search.requireNoneIn(layer));
    }

    private void visit(String path, BiConsumer<String, Layer> visitor) {
        visitor.accept(path, this);
        children.forEach((name, child) -> child.visit(join(path, name), visitor));
    }

    private List<Parameter> chosen(String operation, Predicate<String> names) {
        Map<String, Parameter> all = weights(false);
        List<Parameter> chosen = all.entrySet().stream()
                .filter(entry -> names.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (chosen.isEmpty()) {
            throw new InvalidInputException(
                    operation + ": no parameter has such a name. There are " + LoadReport.some(all.keySet()) + ".");
        }
        return chosen;
    }

    private <T> T declare(Map<String, T> parts, String name, T part) {
        if (parameters.containsKey(name) || buffers.containsKey(name) || children.containsKey(name)) {
            throw new InvalidInputException("a layer has two parts named '" + name + "'. Give each its own name.");
        }
        parts.put(name, part);
        return part;
    }

    private static Map<String, State<Tensor>> statesOf(Map<String, Parameter> weights) {
        Map<String, State<Tensor>> states = new LinkedHashMap<>();
        weights.forEach((name, weight) -> {
            if (weight.isState()) {
                states.put(name, weight.state());
            }
        });
        return states;
    }
}
