package dev.weft.nn;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.PeftAdapter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** The updates that {@link Lora} has put on a model's products, and the modules that are trained whole beside them. */
public final class LoraAdapter {
    record Settings(int rank, double alpha, double dropout) {}

    private final Map<String, Parameter> products;
    private final Map<String, Parameter> whole;
    private final Settings settings;
    private final Map<Parameter, LowRankUpdate> updates = new LinkedHashMap<>();
    /** What the adapter's file holds. */
    private final Map<String, Parameter> weights = new LinkedHashMap<>();
    /** The parameters that were trained until the adapter came. */
    private final List<Parameter> paused;

    /** Starts as PEFT does, with the second factor zero. */
    LoraAdapter(
            Layer model,
            Map<String, Parameter> products,
            Map<String, Parameter> whole,
            Settings settings,
            Initializer initializer) {
        this(
                model,
                products,
                whole,
                settings,
                shape -> initializer.uniform(Initializer.inverseRootOfFanIn(shape), shape));
        attach();
    }

    LoraAdapter(Layer model, Map<String, Parameter> products, Map<String, Parameter> whole, PeftAdapter saved) {
        this(
                model,
                products,
                whole,
                new Settings(saved.rank(), saved.alpha(), saved.dropout()),
                shape -> NdArray.zeros(DType.F32, shape));
        Map<String, Parameter> loaded = new LinkedHashMap<>(weights);
        loaded.keySet()
                .removeIf(name -> whole.containsKey(name) && !saved.weights().containsKey(name));
        new WeightLoading(loaded, saved.weights()).whole();
        attach();
    }

    private LoraAdapter(
            Layer model,
            Map<String, Parameter> products,
            Map<String, Parameter> whole,
            Settings settings,
            Function<long[], NdArray> firstFactor) {
        this.products = products;
        this.whole = whole;
        this.settings = settings;
        this.paused = model.weights(false).values().stream()
                .filter(Parameter::isTrained)
                .toList();
        products.forEach((name, matrix) -> {
            LowRankUpdate update = new LowRankUpdate(
                    Parameter.of(firstFactor
                            .apply(new long[] {settings.rank, matrix.inputs()})
                            .cast(matrix.dtype())),
                    Parameter.of(NdArray.zeros(matrix.dtype(), matrix.outputs(), settings.rank)),
                    settings.alpha / settings.rank,
                    settings.dropout);
            updates.put(matrix, update);
            weights.put(Layer.join(name, LowRankUpdate.DOWN), update.down());
            weights.put(Layer.join(name, LowRankUpdate.UP), update.up());
        });
        weights.putAll(whole);
    }

    /** Returns the names of the products that are wrapped. */
    public List<String> products() {
        return List.copyOf(products.keySet());
    }

    /** Writes the adapter to a folder, which PEFT's {@code PeftModel.from_pretrained} and {@link Lora#load} read. */
    public void save(Path folder) throws IOException {
        requireAttached();
        Map<String, NdArray> values = new LinkedHashMap<>();
        weights.forEach((name, weight) -> values.put(name, weight.value()));
        List<String> modules = whole.keySet().stream()
                .map(LoraAdapter::moduleOf)
                .filter(Predicate.not(String::isEmpty))
                .distinct()
                .toList();
        boolean rowPerInput = products.values().stream().allMatch(Parameter::hasRowPerInput);
        new PeftAdapter(settings.rank, settings.alpha, settings.dropout, products(), modules, rowPerInput, values)
                .write(folder);
    }

    /**
     * Adds the updates to their matrices, and removes the adapter. A matrix that was narrow or quantised becomes {@code
     * f32}, as rounding it again would lose most of an update. Record graphs anew afterwards.
     */
    public void merge() {
        requireAttached();
        updates.forEach((matrix, update) -> {
            matrix.set(update.addedTo(matrix));
            // A program that reads the matrix as a state must not count the update twice.
            if (matrix.isState()) {
                update.silence();
            }
        });
        remove();
    }

    /** Takes the updates off the model, and lets it train what it did before. */
    public void remove() {
        requireAttached();
        updates.keySet().forEach(matrix -> matrix.setUpdate(null));
        whole.values().forEach(weight -> weight.setTrained(false));
        paused.forEach(weight -> weight.setTrained(true));
    }

    static String moduleOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('.')));
    }

    private void attach() {
        paused.forEach(weight -> weight.setTrained(false));
        whole.values().forEach(weight -> weight.setTrained(!weight.isSetting()));
        updates.forEach(Parameter::setUpdate);
    }

    private void requireAttached() {
        updates.forEach((matrix, update) -> {
            if (matrix.update().filter(update::equals).isEmpty()) {
                throw new InvalidInputException("this adapter has been merged or removed. Save it before that.");
            }
        });
    }
}
