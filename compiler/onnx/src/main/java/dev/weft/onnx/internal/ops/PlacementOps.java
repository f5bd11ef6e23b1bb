package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.WindowAxis;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;

/** Operators that move elements to new places, and fill the others with zeros or with what was there. */
final class PlacementOps {
    private static final int FIRST_SPATIAL = Convolutions.FIRST_SPATIAL;

    private PlacementOps() {}

    static void register(OperatorTable table) {
        table.add("CenterCropPad", PlacementOps::centre);
        table.add("Col2Im", PlacementOps::columnsToImage);
        table.add("MaxUnpool", PlacementOps::unpool);
        table.add("ReverseSequence", PlacementOps::reverse);
        table.add("TensorScatter", PlacementOps::writeCache);
    }

    private static Node centre(Call call) {
        Node x = call.input(0);
        List<Integer> axes = call.integers("axes")
                .map(given -> call.resolveAxes(given, call.input(0).rank()))
                .orElse(GraphBuilder.allAxes(x));
        List<Size> lengths = call.shape(1);
        call.require(lengths.size() == axes.size(), "the shape must have one size for each axis");
        for (int i = 0; i < axes.size(); i++) {
            Size growth = lengths.get(i).minus(x.dim(axes.get(i)));
            Size start = growth.negate().max(Size.ZERO).floorDiv(2);
            x = reframed(call, x, axes.get(i), growth.max(Size.ZERO).floorDiv(2), start, lengths.get(i));
        }
        return x;
    }

    /** Puts so many zeros before an axis and enough after it, and takes a range of that. */
    private static Node reframed(Call call, Node x, int axis, Size before, Size start, Size length) {
        Size after = start.plus(length).minus(before).minus(x.dim(axis)).max(Size.ZERO);
        Node padded = call.builder().pad(x, axis, before, after, call.math().number(x, 0));
        return call.builder().slice(padded, axis, start, 1, length);
    }

    /** Adds each column into the padded image, which is then cropped. */
    private static Node columnsToImage(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        List<Size> image = call.shape(1);
        List<Size> block = call.shape(2);
        call.require(
                x.rank() == 3 && image.size() == block.size(),
                "needs [n, channels * block, columns], and shapes of one rank");
        List<WindowAxis> windows = WindowAttributes.explicit(call, block);
        List<Size> padded = new ArrayList<>();
        for (WindowAxis window : windows) {
            padded.add(image.get(padded.size()).plus(window.before()).plus(window.after()));
        }
        Node positions = b.reshape(b.iota(Size.product(padded)), padded);
        for (int axis = 0; axis < windows.size(); axis++) {
            WindowAxis window = windows.get(axis);
            positions = b.add(new Op.Window(axis, window.taps(), window.stride(), window.dilation()), positions);
        }
        Size taps = Size.product(block);
        Size columns = Size.product(positions.shape().subList(0, windows.size()));
        Node byTap = b.swapAxes(b.reshape(positions, List.of(columns, taps)), 0, 1);
        List<Size> planes = List.of(x.dim(0), x.dim(1).floorDiv(taps));
        Node updates = b.reshape(
                call.input(0, List.of(x.dim(0), planes.get(1).times(taps), columns)),
                Axes.append(planes, List.of(taps.times(columns))));
        Node zeros = b.broadcast(call.math().number(x, 0), Axes.append(planes, List.of(Size.product(padded))));
        Node places = b.broadcast(Reshaping.flatten(b, byTap, 0, 1), updates.shape());
        Node result =
                b.reshape(b.add(new Op.Scatter(2, Combiner.SUM), zeros, places, updates), Axes.append(planes, padded));
        for (int axis = 0; axis < windows.size(); axis++) {
            result = b.slice(result, FIRST_SPATIAL + axis, windows.get(axis).before(), 1, image.get(axis));
        }
        return result;
    }

    private static Node unpool(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0, 3);
        call.require(call.has("kernel_shape"), "attribute 'kernel_shape' is missing");
        List<Long> kernel = WindowAttributes.perAxis(call, "kernel_shape", x.rank() - FIRST_SPATIAL, 1);
        List<Size> shape = new ArrayList<>(x.shape().subList(0, FIRST_SPATIAL));
        for (WindowAxis window : WindowAttributes.explicit(call, Lists.map(kernel, Size::of))) {
            shape.add(window.covered(x.dim(shape.size())).minus(window.before()).minus(window.after()));
        }
        List<Size> line = List.of(x.type().count());
        Node zeros = b.broadcast(call.math().number(x, 0), List.of(Size.product(shape)));
        Node places = b.reshape(call.input(1, x.shape()), line);
        Node result = b.reshape(
                Indexing.scatter(b, call.operator(), Combiner.REPLACE, zeros, 0, places, b.reshape(x, line)), shape);
        List<Size> wanted = call.hasInput(2) ? call.shape(2) : shape;
        call.require(wanted.size() == x.rank(), "the output's shape must have the input's rank");
        for (int axis = 0; axis < wanted.size(); axis++) {
            result = reframed(call, result, axis, Size.ZERO, Size.ZERO, wanted.get(axis));
        }
        return result;
    }

    private static Node reverse(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = call.input(0, 2);
        int time = call.resolveAxis(call.integer("time_axis", 0), 2);
        int batch = call.resolveAxis(call.integer("batch_axis", 1), 2);
        call.require(time != batch, "the axes of time and of the batch must differ");
        Node counts = b.cast(call.input(1, List.of(x.dim(batch))), DType.I64);
        b.addCheck(new IndexCheck(counts, x.dim(time).plus(1), "ReverseSequence's lengths", /* fromEnd= */ false));
        Node steps = b.iota(x.shape(), time);
        Node last = math.add(math.along(counts, batch, x.rank()), -1);
        return b.add(new Op.Gather(time), x, math.where(math.apply(Fn.LE, steps, last), math.sub(last, steps), steps));
    }

    private static Node writeCache(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node cache = call.input(0, 2);
        int axis = call.axis(cache, -2);
        call.require(axis > 0, "the axis cannot be the batch's");
        Node update = call.input(
                1, Axes.with(cache.shape(), axis, call.input(1, cache.rank()).dim(axis)));
        Node places = math.along(b.iota(update.dim(axis)), axis, cache.rank());
        if (call.hasInput(2)) {
            places = math.add(places, math.along(call.input(2, List.of(cache.dim(0))), 0, cache.rank()));
        }
        switch (call.text("mode", "linear")) {
            case "linear" -> b.addCheck(new IndexCheck(places, cache.dim(axis), call.operator(), /* fromEnd= */ false));
            case "circular" -> places = math.apply(Fn.MOD, places, cache.dim(axis));
            default -> throw call.unknownChoice("mode");
        }
        return b.add(new Op.Scatter(axis, Combiner.REPLACE), cache, b.expand(places, update.shape()), update);
    }
}
