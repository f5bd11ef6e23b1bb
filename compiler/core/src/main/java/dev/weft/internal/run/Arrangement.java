package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.MemoryLimits;
import dev.weft.internal.collect.NamedOutputs;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.plan.Signature;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** The names, element types and exact shapes of a run's inputs, or of its outputs. */
final class Arrangement {
    private final String[] names;
    private final TensorType[] types;
    private final long[][] shapes;

    Arrangement(Map<String, TensorType> types, ToLongFunction<String> sizes) {
        this.types = types.values().toArray(TensorType[]::new);
        names = types.keySet().toArray(new String[0]);
        shapes = types.values().stream().map(type -> type.evaluate(sizes)).toArray(long[][]::new);
    }

    /** Tells whether these sizes give the same shapes. It allocates nothing. */
    boolean holdsAt(ToLongFunction<String> sizes) {
        for (int i = 0; i < shapes.length; i++) {
            for (int axis = 0; axis < shapes[i].length; axis++) {
                if (types[i].shape().get(axis).evaluate(sizes) != shapes[i][axis]) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Puts the arrays in order if they are exactly those expected, and tells whether they are. It allocates nothing. */
    boolean collect(Map<String, NdArray> given, NdArray[] ordered) {
        for (int i = 0; i < names.length; i++) {
            NdArray array = given.getOrDefault(names[i], null);
            if (array == null || !fits(array, i)) {
                return false;
            }
            ordered[i] = array;
        }
        return given.size() == names.length;
    }

    /** Explains why {@link #collect} refused the arrays. */
    BadRequestException mismatch(String role, Map<String, NdArray> given) {
        Signature.requireNames(role, new LinkedHashSet<>(Arrays.asList(names)), given);
        for (int i = 0; i < names.length; i++) {
            NdArray array = Objects.requireNonNull(given.get(names[i]));
            if (!fits(array, i)) {
                return new BadRequestException(
                        role + " '" + names[i] + "' is " + array.describe() + ", but this run needs " + types[i].dtype()
                                + Arrays.toString(shapes[i]) + ". Program.allocateOutputs makes fitting arrays.");
            }
        }
        return new BadRequestException("the map of " + role + "s changed during the run");
    }

    Map<String, NdArray> allocate() {
        Map<String, NdArray> arrays = new NamedOutputs<>();
        for (int i = 0; i < names.length; i++) {
            long count = types[i].dtype().isComplex() ? 2 : 1;
            for (long length : shapes[i]) {
                count *= length;
            }
            new MemoryLimits(HostMemory.INSTANCE).add(types[i].dtype(), count);
            Object storage = HostMemory.INSTANCE.allocate(types[i].dtype().realType(), count);
            arrays.put(names[i], NdArray.of(types[i].dtype(), storage, shapes[i]));
        }
        return arrays;
    }

    /** Refuses outputs, in this order, of which one shares its storage with another or with an input. */
    void requireSeparateStorage(NdArray[] outputs, Arrangement ofInputs, NdArray[] inputs) {
        for (int i = 0; i < outputs.length; i++) {
            int input = sharer(outputs[i], inputs, inputs.length);
            int earlier = sharer(outputs[i], outputs, i);
            if (input >= 0 || earlier >= 0) {
                String other = input >= 0 ? "input '" + ofInputs.names[input] : "output '" + names[earlier];
                throw new BadRequestException("output '" + names[i] + "' shares its storage with " + other
                        + "'. Give each output an array of its own.");
            }
        }
    }

    private static int sharer(NdArray array, NdArray[] others, int count) {
        for (int i = 0; i < count; i++) {
            if (others[i].data() == array.data() && array.size() > 0) {
                return i;
            }
        }
        return -1;
    }

    private boolean fits(NdArray array, int position) {
        long[] shape = shapes[position];
        if (array.dtype() != types[position].dtype() || array.rank() != shape.length) {
            return false;
        }
        for (int axis = 0; axis < shape.length; axis++) {
            if (array.dim(axis) != shape[axis]) {
                return false;
            }
        }
        return true;
    }
}
