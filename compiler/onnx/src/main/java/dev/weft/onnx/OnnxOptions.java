package dev.weft.onnx;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.ModelEdits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What to change in a model as it is loaded: {@code OnnxOptions.defaults().outputs("pooled").fixDimension("batch", 1)}.
 * Each method returns a changed copy.
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class OnnxOptions {
    private final ModelEdits edits;

    private OnnxOptions(ModelEdits edits) {
        this.edits = edits;
    }

    /** Returns options that change nothing. */
    public static OnnxOptions defaults() {
        return new OnnxOptions(ModelEdits.NONE);
    }

    /**
     * Chooses the outputs, among all the values of the model's main graph. What they do not need is dropped, be it an
     * input, a weight or an operator that Weft lacks.
     */
    public OnnxOptions outputs(String... names) {
        if (names.length == 0) {
            throw new InvalidInputException("outputs: name at least one value");
        }
        return new OnnxOptions(new ModelEdits(List.of(names), edits.exposed(), edits.dimensions()));
    }

    /** Gives values of the model's main graph after its outputs, to be read, watched or evaluated like them. */
    public OnnxOptions expose(String... names) {
        return new OnnxOptions(new ModelEdits(edits.outputs(), List.of(names), edits.dimensions()));
    }

    /** Gives a dynamic dimension of the inputs one length. It has the name that loading without options shows. */
    public OnnxOptions fixDimension(String name, long length) {
        if (length < 0) {
            throw new InvalidInputException("the dimension '" + name + "' cannot have the length " + length);
        }
        return with(name, Size.of(length));
    }

    /** Renames a dynamic dimension of the inputs. Dimensions that get one name become one dimension. */
    public OnnxOptions renameDimension(String name, String newName) {
        if (newName.isBlank()) {
            throw new InvalidInputException("the dimension '" + name + "' cannot have an empty name");
        }
        return with(name, Size.symbol(newName));
    }

    /**
     * Returns the options as the importer takes them.
     *
     * @hidden
     */
    @Internal
    public ModelEdits edits() {
        return edits;
    }

    private OnnxOptions with(String name, Size size) {
        Map<String, Size> dimensions = new LinkedHashMap<>(edits.dimensions());
        if (dimensions.put(name, size) != null) {
            throw new InvalidInputException("the dimension '" + name + "' is already fixed or renamed");
        }
        return new OnnxOptions(new ModelEdits(edits.outputs(), edits.exposed(), dimensions));
    }
}
