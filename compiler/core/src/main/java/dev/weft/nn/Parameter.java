package dev.weft.nn;

import dev.weft.Graph;
import dev.weft.SharedConstant;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.WeightPath;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A weight of a {@link Layer}, which is trained or frozen, and which {@link Lora} may wrap if it is a product's matrix.
 *
 * <p>A pretrained one is a constant, as narrow as in its file, until it is first trained. Then it becomes a state, in
 * {@code f32} if it had 16 bits. A graph keeps the form that the parameter had when it was recorded.
 */
public final class Parameter {
    /** How a product's matrix is stored. */
    public enum Layout {
        /** A row for each output, as in {@link Linear}. */
        OUT_IN,
        /** A row for each input, as in GPT-2 and ONNX's {@code MatMul}. */
        IN_OUT
    }

    private final long[] shape;
    /** The first layer that declared it, whose name for it appears in messages and files. */
    private @Nullable Layer owner;

    private String ownName = "parameter";
    /** Exactly one of these two holds the value. */
    private @Nullable SharedConstant constant;

    private @Nullable State<Tensor> state;
    private boolean trained;
    private boolean newHead;
    private boolean setting;
    private @Nullable Layout layout;
    private @Nullable String product;
    private @Nullable LowRankUpdate update;

    private Parameter(long[] shape) {
        this.shape = shape;
    }

    /** Returns a parameter that is trained, from a copy of the array. */
    public static Parameter of(NdArray initial) {
        Parameter parameter = new Parameter(initial.shape());
        parameter.state = State.of(parameter.ownName, initial);
        parameter.trained = true;
        return parameter;
    }

    /** Returns a parameter with a pretrained value. It is frozen until its layer unfreezes it. */
    public static Parameter pretrained(SharedConstant value) {
        Parameter parameter = new Parameter(value.shape());
        parameter.constant = value;
        return parameter;
    }

    /** Marks this as the matrix of a product, which is called as the parameter is, without {@code .weight}. */
    public Parameter asMatrix(Layout how) {
        if (shape.length != 2) {
            throw new InvalidInputException("the matrix of a product has two axes, not " + Arrays.toString(shape));
        }
        layout = how;
        return this;
    }

    /** Marks this as the matrix of a product that has a name of its own within the layer. */
    public Parameter asMatrix(Layout how, String productName) {
        product = productName;
        return asMatrix(how);
    }

    /** Marks this as part of a new head on a pretrained model, which {@link Lora} goes on training. */
    public Parameter asNewHead() {
        newHead = true;
        return this;
    }

    /** Marks this as a setting or a statistic, which {@link Lora} leaves frozen in a module that it trains whole. */
    public Parameter asSetting() {
        setting = true;
        return this;
    }

    /** Returns the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns the type in which it is trained and read: its own, or {@code f32} for one of 16 bits. */
    public DType dtype() {
        DType stored =
                state != null ? state.dtype() : Objects.requireNonNull(constant).dtype();
        return state == null && stored.isHalf() ? DType.F32 : stored;
    }

    /** Tells whether it is frozen, and still has this very value. */
    public boolean isFrozenAt(SharedConstant value) {
        return !trained && constant == value;
    }

    /** Returns what LoRA adds to it, if anything. */
    public Optional<LowRankUpdate> update() {
        return Optional.ofNullable(update);
    }

    /** Records the value, with any update. For a product, {@link #project} is far cheaper. */
    public Tensor read(Graph graph) {
        Tensor base = stored(graph).cast(dtype());
        return update == null ? base : base.add(oriented(update.matrix(graph)));
    }

    /** Records the value as it is stored: in 16 bits if it has them, and without any update. */
    public Tensor stored(Graph graph) {
        return trained || constant == null ? graph.read(state()) : constant.in(graph, path());
    }

    /** Maps indices [...] to rows [..., width]. */
    public Tensor lookUp(Tensor indices) {
        Graph graph = indices.graph();
        return (update == null ? stored(graph) : read(graph)).gather(0, indices).cast(dtype());
    }

    /** Multiplies [..., in] by this matrix, in the type of the input, which gives [..., out]. */
    public Tensor project(Tensor x) {
        return project(x, 0, outputs());
    }

    /** As {@link #project(Tensor)}, for the outputs from one up to, and without, another. */
    public Tensor project(Tensor x, long from, long to) {
        Layer.requireInputFor(dtype(), x);
        Tensor rows = oriented(stored(x.graph()).cast(x.dtype())).slice(0, from, to);
        Tensor result = x.matmul(rows.transpose());
        return update == null ? result : result.add(update.project(x, from, to));
    }

    @Override
    public String toString() {
        return name() + ": " + dtype() + Arrays.toString(shape);
    }

    /** Returns the state, which takes the place of a constant for good. */
    State<Tensor> state() {
        if (state == null) {
            state = State.of(name(), Objects.requireNonNull(constant).value().cast(dtype()));
            constant = null;
            renameState();
        }
        return state;
    }

    boolean isState() {
        return trained || state != null;
    }

    boolean isTrained() {
        return trained;
    }

    void setTrained(boolean value) {
        trained = value;
    }

    boolean isSetting() {
        return setting;
    }

    boolean isNewHead() {
        return newHead;
    }

    /** Returns a copy of the value, without any update. */
    NdArray value() {
        return constant != null ? constant.value() : state().snapshot();
    }

    void set(NdArray value) {
        if (constant != null) {
            constant = SharedConstant.of(value);
        } else {
            state().set(value.cast(dtype()));
        }
    }

    void adoptBy(Layer layer, String name) {
        if (owner == null) {
            owner = layer;
            ownName = name;
            renameState();
        }
    }

    void renameState() {
        if (state != null) {
            state.placeAt(path());
        }
    }

    /** Gives this parameter and those of its update, each with the name that follows from this one's in a layer. */
    void forEachPart(String name, BiConsumer<String, Parameter> action) {
        action.accept(name, this);
        if (update != null) {
            action.accept(Layer.join(product(name).orElseThrow(), LowRankUpdate.DOWN), update.down());
            action.accept(Layer.join(product(name).orElseThrow(), LowRankUpdate.UP), update.up());
        }
    }

    /** Returns the name of its product, given its own in the same layer. */
    Optional<String> product(String name) {
        return layout == null
                ? Optional.empty()
                : Optional.of(product != null ? product : name.replaceFirst("(^|[._])weight$", ""));
    }

    boolean hasRowPerInput() {
        return layout == Layout.IN_OUT;
    }

    long inputs() {
        return shape[hasRowPerInput() ? 0 : 1];
    }

    long outputs() {
        return shape[hasRowPerInput() ? 1 : 0];
    }

    void setUpdate(@Nullable LowRankUpdate value) {
        update = value;
        forEachPart(ownName, (name, part) -> part.adoptBy(Objects.requireNonNull(owner), name));
    }

    /** Holds a frozen matrix in 16 bits. */
    void narrow(DType type) {
        hold(SharedConstant.of(value().cast(type)));
    }

    /** Holds a frozen matrix in blocks, which run along its inputs. */
    void quantise(BlockFormat format) {
        NdArray value = value();
        SharedConstant rows = SharedConstant.of(QuantisedArray.quantise(
                format,
                hasRowPerInput()
                        ? SharedConstant.computed(graph -> graph.constant(value).transpose())
                                .value()
                        : value));
        hold(hasRowPerInput() ? SharedConstant.computed(graph -> rows.in(graph).transpose()) : rows);
    }

    private String name() {
        return owner == null ? ownName : Layer.join(owner.path(), ownName);
    }

    private WeightPath path() {
        return new WeightPath(name(), owner == null ? Map.of() : owner.pathsByClass());
    }

    private void hold(SharedConstant value) {
        constant = value;
        state = null;
    }

    /** Turns the stored layout into a row for each output, or back. */
    private Tensor oriented(Tensor matrix) {
        return hasRowPerInput() ? matrix.transpose() : matrix;
    }
}
