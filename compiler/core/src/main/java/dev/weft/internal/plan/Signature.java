package dev.weft.internal.plan;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** What a graph takes and gives, as its user declared it. It checks a run's arrays and reads the sizes off them. */
public record Signature(
        Map<String, TensorType> inputs, Map<String, TensorType> outputs, boolean hasOutputsSizedByData) {
    /** Makes a signature whose shapes all follow from those of the inputs. */
    public Signature(Map<String, TensorType> inputs, Map<String, TensorType> outputs) {
        this(inputs, outputs, false);
    }

    public static Signature of(IrGraph graph) {
        Map<String, TensorType> outputs = new LinkedHashMap<>();
        graph.outputs().forEach((name, node) -> outputs.put(name, node.type()));
        return new Signature(
                inputTypes(graph),
                outputs,
                Lists.any(graph.outputTypes(), type -> type.mentionsAny(graph.sizesFromData())));
    }

    public static Map<String, TensorType> inputTypes(IrGraph graph) {
        Map<String, TensorType> types = new LinkedHashMap<>();
        graph.inputs().forEach(node -> types.put(node.op(Op.Input.class).name(), node.type()));
        return types;
    }

    /** Checks all that does not depend on dynamic dimensions: names, element types, ranks and static sizes. */
    public static void requireInputs(Map<String, TensorType> declared, Map<String, NdArray> given) {
        requireNames("input", declared.keySet(), given);
        declared.forEach((name, type) -> {
            NdArray array = Objects.requireNonNull(given.get(name));
            if (array.isText()) {
                throw new BadRequestException("input '" + name + "' holds text, but the program takes " + type);
            }
            if (array.dtype() != type.dtype()) {
                throw new BadRequestException("input '" + name + "' has the element type " + array.dtype()
                        + ", but the program takes " + type + ". Convert it to " + type.dtype() + ".");
            }
            if (array.rank() != type.rank()) {
                throw wrongShape(name, type, array, " (rank " + type.rank() + ", not " + array.rank() + ")");
            }
            for (int axis = 0; axis < type.rank(); axis++) {
                Size size = type.shape().get(axis);
                if (size.isConstant() && size.constant() != array.dim(axis)) {
                    throw wrongShape(name, type, array, " (axis " + axis + " must be " + size + ")");
                }
            }
        });
    }

    public static void requireNames(String role, Set<String> declared, Map<String, NdArray> given) {
        String expected = declared.isEmpty() ? "no " + role + "s" : "the " + role + "s " + declared;
        for (String name : given.keySet()) {
            if (!declared.contains(name)) {
                throw new BadRequestException("unknown " + role + " '" + name + "'. The program has " + expected);
            }
        }
        for (String name : declared) {
            if (given.getOrDefault(name, null) == null) {
                throw new BadRequestException("missing " + role + " '" + name + "'. The program has " + expected);
            }
        }
    }

    /** Checks the inputs, and returns the size of each dimension that they carry or that the caller has bound. */
    public Map<String, Long> dimensions(Map<String, NdArray> given, Map<String, Long> bound) {
        requireInputs(inputs, given);
        Map<String, Long> sizes = new HashMap<>(bound);
        Map<String, String> origins = new HashMap<>();
        List<Axis> axes = dynamicAxes(given);
        int known = -1;
        while (known < sizes.size()) {
            known = sizes.size();
            axes.forEach(axis -> axis.solve(sizes, origins));
        }
        for (Axis axis : axes) {
            if (axis.size().evaluate(lookup(sizes)) != axis.length()) {
                String reason = axis.size().symbols().stream()
                        .map(name -> name + " is " + sizes.get(name) + " " + origins.getOrDefault(name, "as bound"))
                        .collect(Collectors.joining(" and "));
                throw wrongShape(axis.input(), axis.type(), axis.array(), ", where " + reason);
            }
        }
        return sizes;
    }

    /** Returns the sizes as a function that explains a missing one. */
    public static ToLongFunction<String> lookup(Map<String, Long> sizes) {
        return name -> {
            Long size = sizes.get(name);
            if (size == null) {
                throw unbound(name);
            }
            return size;
        };
    }

    public static BadRequestException unbound(String name) {
        return new BadRequestException("no input decides the size of dimension '" + name
                + "'. Give it one with program.bind(\"" + name + "\", size).");
    }

    /** Returns the axes of dynamic length, plain dimensions first, as those make the clearest messages. */
    private List<Axis> dynamicAxes(Map<String, NdArray> given) {
        List<Axis> axes = new ArrayList<>();
        inputs.forEach((name, type) -> {
            for (int axis = 0; axis < type.rank(); axis++) {
                if (!type.shape().get(axis).isConstant()) {
                    axes.add(new Axis(name, type, Objects.requireNonNull(given.get(name)), axis));
                }
            }
        });
        axes.sort(Comparator.comparing(axis -> axis.size().asSymbol().isEmpty()));
        return axes;
    }

    private static BadRequestException wrongShape(String name, TensorType type, NdArray array, String detail) {
        return new BadRequestException("input '" + name + "' has the shape " + Arrays.toString(array.shape())
                + ", but the program takes " + type.shape() + detail);
    }

    private record Axis(String input, TensorType type, NdArray array, int position) {
        Size size() {
            return type.shape().get(position);
        }

        long length() {
            return array.dim(position);
        }

        /** Finds the one unknown dimension of a size of the form {@code a * n + b}. */
        void solve(Map<String, Long> sizes, Map<String, String> origins) {
            if (sizes.keySet().containsAll(size().symbols())) {
                return;
            }
            Size open = size().substitute(name -> {
                Long known = sizes.get(name);
                return known == null ? Size.symbol(name) : Size.of(known);
            });
            for (String name : open.symbols()) {
                Size offset = open.substitute(any -> Size.ZERO);
                open.minus(offset)
                        .divideExactly(Size.symbol(name))
                        .filter(Size::isConstant)
                        .ifPresent(factor -> {
                            sizes.put(name, Math.max(0, (length() - offset.constant()) / factor.constant()));
                            origins.put(name, "from input '" + input + "'");
                        });
            }
        }
    }
}
