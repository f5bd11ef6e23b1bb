package dev.weft.nn;

import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.PeftAdapter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Low-rank adaptation: it freezes a model, and trains a small update of the matrices of chosen products.
 *
 * <pre>{@code
 * LoraAdapter adapter = new Lora(8).alpha(16).targets("query", "value").applyTo(model, Initializer.seeded(0));
 * Optimizer optimizer = new Adam(1e-4).build(model.parameters());
 * }</pre>
 *
 * <p>A name chooses each module that has it, or that ends in a dot and it, as in PEFT.
 */
public final class Lora {
    /** Products are given no mode, so it reaches their updates this way. */
    private static final ThreadLocal<Mode> MODE = new ThreadLocal<>();

    private final int rank;
    private double dropout;
    private double alpha;
    private List<String> targets = List.of();
    private List<String> alsoTrained = List.of();
    private Consumer<Parameter> storage = matrix -> {};

    /** Starts from an alpha equal to the rank, and from every product as a target. */
    public Lora(int rank) {
        if (rank < 1) {
            throw new InvalidInputException("Lora: the rank must be at least 1, not " + rank);
        }
        this.rank = rank;
        this.alpha = rank;
    }

    /** Scales the updates by this number over the rank. */
    public Lora alpha(double value) {
        if (!(value > 0) || Double.isInfinite(value)) {
            throw new InvalidInputException("Lora: alpha must be a positive number, not " + value);
        }
        alpha = value;
        return this;
    }

    /** Drops this share of each update's input in training. A model of text knows its mode, and any other needs {@link #recordIn}. */
    public Lora dropout(double probability) {
        if (!(probability >= 0 && probability < 1)) {
            throw new InvalidInputException("Lora: the dropout must be at least 0 and less than 1, not " + probability);
        }
        dropout = probability;
        return this;
    }

    /** Chooses the products to wrap. */
    public Lora targets(String... products) {
        targets = List.of(products);
        return this;
    }

    /** Chooses modules that are trained whole, and saved with the adapter, buffers included. A model's new head always is. */
    public Lora alsoTrain(String... modules) {
        alsoTrained = List.of(modules);
        return this;
    }

    /** Rounds the frozen matrices of all products to {@code F16} or {@code BF16}, and holds them so. */
    public Lora frozenAs(DType type) {
        if (!type.isHalf()) {
            throw new InvalidInputException("Lora: frozen matrices can be narrowed to f16 or bf16, not " + type);
        }
        storage = matrix -> matrix.narrow(type);
        return this;
    }

    /** Quantises the frozen matrices of all products whose inputs divide into the format's blocks. */
    public Lora frozenAs(BlockFormat format) {
        storage = matrix -> {
            if (matrix.inputs() % format.blockLength() == 0) {
                matrix.quantise(format);
            }
        };
        return this;
    }

    /**
     * Wraps the products of a model, whose {@link Layer#parameters()} are from then on those of the adapter. The updates
     * start at zero. Graphs that were recorded before do not have them.
     */
    public LoraAdapter applyTo(Layer model, Initializer initializer) {
        Map<String, Parameter> weights = model.weights(true);
        Map<String, Parameter> products = unwrappedProducts(model);
        requireMatches("product", targets, products.keySet());
        requireMatches(
                "module",
                alsoTrained,
                weights.keySet().stream().flatMap(Lora::modulesAround).toList());
        Map<String, Parameter> whole = new LinkedHashMap<>(weights);
        whole.entrySet()
                .removeIf(weight -> !weight.getValue().isNewHead()
                        && modulesAround(weight.getKey()).noneMatch(module -> isAmong(module, alsoTrained)));
        products.values().removeIf(whole::containsValue);
        List<Parameter> frozen = List.copyOf(products.values());
        products.keySet().removeIf(name -> !targets.isEmpty() && !isAmong(name, targets));
        if (products.isEmpty()) {
            throw new InvalidInputException(
                    "Lora: the model has no product to wrap, beyond those that are trained whole."
                            + " Only the matrices of Linear, and of a Parameter that is declared asMatrix, count.");
        }
        frozen.forEach(storage);
        return new LoraAdapter(model, products, whole, new LoraAdapter.Settings(rank, alpha, dropout), initializer);
    }

    /** Wraps a model's products in the adapter of a folder that PEFT or {@link LoraAdapter#save} wrote. A new head that it lacks stays in training. */
    public static LoraAdapter load(Layer model, Path folder) throws IOException {
        PeftAdapter saved = PeftAdapter.read(folder);
        Map<String, NdArray> arrays = saved.weights();
        Map<String, Parameter> products = unwrappedProducts(model);
        products.keySet().removeIf(name -> !arrays.containsKey(Layer.join(name, LowRankUpdate.DOWN)));
        Map<String, Parameter> whole = model.weights(true);
        whole.entrySet()
                .removeIf(weight -> !arrays.containsKey(weight.getKey())
                        && (!weight.getValue().isNewHead() || products.containsValue(weight.getValue())));
        try {
            return new LoraAdapter(model, products, whole, saved);
        } catch (InvalidInputException e) {
            throw new InvalidInputException(folder + " is no adapter for this model: " + e.getMessage(), e);
        }
    }

    /** Records a forward pass with every adapter in this mode. Elsewhere they apply no dropout. */
    public static <T> T recordIn(Mode mode, Supplier<T> forward) {
        Mode outer = MODE.get();
        MODE.set(mode);
        try {
            return forward.get();
        } finally {
            if (outer == null) {
                MODE.remove();
            } else {
                MODE.set(outer);
            }
        }
    }

    static boolean isTraining() {
        return MODE.get() == Mode.TRAINING;
    }

    /** Returns the names of the products of a model that can be wrapped. */
    public static Set<String> productsOf(Layer model) {
        return model.products().keySet();
    }

    private static Map<String, Parameter> unwrappedProducts(Layer model) {
        Map<String, Parameter> products = model.products();
        if (products.values().stream().anyMatch(matrix -> matrix.update().isPresent())) {
            throw new InvalidInputException("Lora: the model has an adapter already. Merge or remove that one first.");
        }
        return products;
    }

    private static void requireMatches(String kind, List<String> wanted, Collection<String> names) {
        for (String ending : wanted) {
            if (names.stream().noneMatch(name -> isAmong(name, List.of(ending)))) {
                List<String> endings = names.stream()
                        .map(name -> name.substring(name.lastIndexOf('.') + 1))
                        .distinct()
                        .toList();
                throw new InvalidInputException("Lora: the model has no " + kind + " '" + ending + "'. Its " + kind
                        + "s end in " + LoadReport.some(endings) + ".");
            }
        }
    }

    private static boolean isAmong(String name, List<String> endings) {
        return endings.stream().anyMatch(ending -> name.equals(ending) || name.endsWith("." + ending));
    }

    /** Returns {@code a.b} and {@code a} for {@code a.b.weight}. */
    private static Stream<String> modulesAround(String weight) {
        return Stream.iterate(LoraAdapter.moduleOf(weight), module -> !module.isEmpty(), LoraAdapter::moduleOf);
    }
}
