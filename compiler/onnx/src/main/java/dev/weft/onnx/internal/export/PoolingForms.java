package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Types;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds poolings, which Weft records as reductions of windows over the last axes. */
final class PoolingForms {
    private static final int MOST_AXES = 3;

    /**
     * What a reduction pools, with one entry in each list for each pooled axis.
     *
     * @param pads those before each axis, and then those after
     * @param counts how many windows fit. The reduction may take fewer.
     */
    private record Pool(Node image, List<Op.Window> windows, List<Size> pads, List<Size> counts) {}

    private PoolingForms() {}

    /** Returns a reduction as a pooling, if it is one. */
    static Optional<Shaped> of(Translator t, Node reduction) {
        return find(t, reduction).map(pool -> {
            if (reduction.op(Op.Reduce.class).combiner() == Combiner.MAX) {
                return emit(t, reduction, pool, "MaxPool", UnaryOperator.identity());
            }
            double taps = (double)
                    Size.product(Lists.map(pool.windows(), Op.Window::size)).constant();
            return emit(t, reduction, pool, "AveragePool", mean -> t.e.apply("Mul", mean, taps));
        });
    }

    /** Returns the means of the windows that a reduction adds up, if it is a pooling. Padding counts. */
    static Optional<Shaped> average(Translator t, Node sum) {
        return find(t, sum).map(pool -> emit(t, sum, pool, "AveragePool", UnaryOperator.identity()));
    }

    private static Optional<Pool> find(Translator t, Node reduction) {
        Op.Reduce reduce = reduction.op(Op.Reduce.class);
        boolean maximum = reduce.combiner() == Combiner.MAX;
        int pooled = reduce.axes().size();
        Node view = reduction.operand(0);
        if (Types.wide(view.dtype()) != DType.F32
                || !(maximum || reduce.combiner() == Combiner.SUM)
                || pooled > Math.min(MOST_AXES, reduction.rank())
                || !reduce.axes().equals(Axes.from(view, reduction.rank()))) {
            return Optional.empty();
        }
        List<Op.Window> windows = new ArrayList<>();
        List<Size> counts = new ArrayList<>();
        List<Size> pads = new ArrayList<>(Collections.nCopies(2 * pooled, Size.ZERO));
        for (int i = pooled - 1; i >= 0; i--) {
            int axis = reduction.rank() - pooled + i;
            if (view.op() instanceof Op.Slice slice
                    && slice.axis() == axis
                    && slice.start().is(0)
                    && slice.step() == 1) {
                view = view.operand(0);
            }
            if (!(view.op() instanceof Op.Window window)
                    || window.axis() != axis
                    || !window.size().isConstant()
                    || window.size().is(0)
                    || !t.fits(
                            window.size().minus(1).times(window.dilation()).plus(1),
                            view.operand(0).dim(axis))
                    || (!maximum && window.dilation() != 1)) {
                return Optional.empty();
            }
            windows.add(0, window);
            counts.add(0, view.dim(axis));
            view = view.operand(0);
            while (view.op() instanceof Op.Pad pad && pad.axis() == axis && Splats.is(view.operand(1), fill(maximum))) {
                pads.set(i, pads.get(i).plus(pad.before()));
                pads.set(pooled + i, pads.get(pooled + i).plus(pad.after()));
                view = view.operand(0);
            }
        }
        return Optional.of(new Pool(view, windows, pads, counts));
    }

    private static Shaped emit(Translator t, Node reduction, Pool pool, String operator, UnaryOperator<Edge> finish) {
        int pooled = pool.windows().size();
        int leading = reduction.rank() - pooled;
        List<Size> shape = pool.image().shape();
        List<Size> planes =
                leading == Convolutions.FIRST_SPATIAL && shape.get(1).isConstant()
                        ? shape.subList(0, leading)
                        : List.of(Size.product(shape.subList(0, leading)), Size.ONE);
        Edge x = t.e.widen(t.edge(pool.image(), Axes.append(planes, shape.subList(leading, shape.size()))));
        boolean maximum = operator.equals("MaxPool");
        List<Long> taps = Lists.map(pool.windows(), window -> window.size().constant());
        Map<String, Object> attributes = new HashMap<>();
        attributes.put("kernel_shape", taps);
        attributes.put("strides", Lists.map(pool.windows(), Op.Window::stride));
        attributes.putAll(
                maximum
                        ? Map.of("dilations", Lists.map(pool.windows(), Op.Window::dilation))
                        : Map.of("count_include_pad", 1));
        List<Size> pads = pool.pads();
        if (ConvolutionForms.areAttributes(pads)
                && IntStream.range(0, pads.size()).allMatch(i -> pads.get(i).constant() < taps.get(i % pooled))) {
            attributes.put("pads", Lists.map(pads, Size::constant));
        } else {
            x = ConvolutionForms.padSpatial(t, x, pads, fill(maximum));
        }
        Edge result = finish.apply(t.e.apply(operator, attributes, x));
        List<Size> wanted = reduction.shape().subList(leading, reduction.rank());
        if (!wanted.equals(pool.counts())) {
            List<Integer> axes = IntStream.range(-pooled, 0).boxed().toList();
            result = t.e.applyTo(result, "Slice", t.e.longs(new long[pooled]), t.sizes.vector(wanted), t.e.longs(axes));
        }
        return new Shaped(t.e.cast(result, reduction.dtype()), Axes.append(planes, wanted));
    }

    private static double fill(boolean maximum) {
        return maximum ? Double.NEGATIVE_INFINITY : 0;
    }
}
