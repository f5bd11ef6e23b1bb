package dev.weft.onnx.internal.model;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Op;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A tensor in a model. Its value arrives after parsing, once the model is known to be supported and to fit. */
public final class Weight {
    private final String name;
    private Op.@Nullable Constant constant;
    private @Nullable String unsupportedType;
    private @Nullable Long fourBitType;
    private @Nullable NdArray texts;

    public Weight(String name) {
        this.name = name;
    }

    public Weight(String name, NdArray value) {
        this.name = name;
        this.constant = new Op.Constant(value);
    }

    public Weight(String name, Op.Constant constant) {
        this.name = name;
        this.constant = constant;
    }

    /** Stands for a tensor of a type that Weft lacks. It never gets a value, which matters only if it is used. */
    public static Weight unsupported(String name, String type) {
        Weight weight = new Weight(name);
        weight.unsupportedType = type;
        return weight;
    }

    /** Returns a tensor of text, which gets its codes as its value before it is lowered. */
    public static Weight ofTexts(String name, NdArray texts) {
        Weight weight = new Weight(name);
        weight.texts = texts;
        return weight;
    }

    public Optional<NdArray> texts() {
        return Optional.ofNullable(texts);
    }

    /** Stands for a tensor of the type that ONNX gives this number. */
    public static Weight ofType(String name, long code) {
        Weight weight = new Weight(name);
        weight.fourBitType = ElementTypes.isFourBit(code) ? code : null;
        return weight;
    }

    /** Returns ONNX's number for the type, if its elements have four bits. */
    public Optional<Long> fourBitType() {
        return Optional.ofNullable(fourBitType);
    }

    public Optional<String> unsupportedType() {
        return Optional.ofNullable(unsupportedType);
    }

    public String name() {
        return name;
    }

    /** Returns the same constant for every graph that is lowered from the model, so that they hold it once. */
    public Op.Constant constant() {
        return Objects.requireNonNull(constant, "the weights have not been loaded");
    }

    public NdArray value() {
        return texts != null && constant == null ? texts : constant().value();
    }

    public void load(Op.Constant loaded) {
        loaded.data().setName(name);
        constant = loaded;
    }

    public void unload() {
        constant = null;
    }
}
