package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Sliding;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** An option's values for the spatial axes: one for each, or a single one for all. */
final class PerAxis {
    static final PerAxis ZERO = atLeast(0, "padding", 0);
    static final PerAxis ONE = atLeast(1, "step", 1);

    private final String option;
    private final List<Long> values;

    private PerAxis(String option, List<Long> values) {
        this.option = option;
        this.values = values;
    }

    static PerAxis atLeast(long minimum, String option, long... values) {
        if (values.length == 0
                || Arrays.stream(values).anyMatch(value -> value < minimum || value > Integer.MAX_VALUE)) {
            throw new InvalidInputException(option + ": needs one or more values from " + minimum + " to "
                    + Integer.MAX_VALUE + ", not " + Arrays.toString(values));
        }
        return new PerAxis(option, Arrays.stream(values).boxed().toList());
    }

    static List<Sliding> slidings(String operation, Node x, PerAxis stride, PerAxis padding, PerAxis dilation) {
        List<Long> strides = stride.valuesFor(operation, x);
        List<Long> paddings = padding.valuesFor(operation, x);
        List<Long> dilations = dilation.valuesFor(operation, x);
        return IntStream.range(0, strides.size())
                .mapToObj(axis -> new Sliding(strides.get(axis), paddings.get(axis), dilations.get(axis)))
                .toList();
    }

    /** Returns a value for each axis after the batch and the channels. */
    List<Long> valuesFor(String operation, Node x) {
        int axes = x.rank() - 2;
        if (axes < 1) {
            throw new InvalidInputException(operation + ": needs [batch, channels, spatial...], not " + x.shape()
                    + ". Add the missing axes with unsqueeze.");
        }
        if (values.size() != 1 && values.size() != axes) {
            throw new InvalidInputException(operation + ": " + option + " " + values + " does not fit the " + axes
                    + " spatial axes of " + x.shape() + ". Give one value for each, or one for all.");
        }
        return values.size() == axes ? values : Collections.nCopies(axes, values.get(0));
    }
}
