package dev.weft.onnx.internal.export;

import static dev.weft.onnx.internal.export.Motif.add;
import static dev.weft.onnx.internal.export.Motif.any;
import static dev.weft.onnx.internal.export.Motif.mul;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Linear resampling of an image to fixed sides. A graph has it as a blend of two gathers for each axis, so it is known by its
 * numbers: they must put each result where one of ONNX's grids does.
 */
final class ResizeIdioms {
    private static final int RANK = 4;
    private static final int ROWS = 2;
    private static final int COLUMNS = 3;
    private static final double CLOSE = 1e-6;

    private static final Motif BLEND = add(neighbour("low"), neighbour("high"));

    static final List<Idiom> ALL = List.of(new Idiom(BLEND, ResizeIdioms::resize));

    private enum Grid {
        HALF_PIXEL("half_pixel"),
        ALIGN_CORNERS("align_corners"),
        ASYMMETRIC("asymmetric");

        private final String attribute;

        Grid(String attribute) {
            this.attribute = attribute;
        }

        double source(int position, double from, double to) {
            double unclamped = switch (this) {
                case HALF_PIXEL -> (position + 0.5) * from / to - 0.5;
                case ALIGN_CORNERS -> position * (from - 1) / (to - 1);
                case ASYMMETRIC -> position * from / to;
            };
            return Math.max(0, Math.min(from - 1, unclamped));
        }
    }

    private ResizeIdioms() {}

    private static Motif neighbour(String name) {
        return mul(Motif.of(Kind.GATHER, any("x"), any(name + " index")).as(name), any(name + " weight"));
    }

    private static Optional<Shaped> resize(Translator t, Node node, Match columns) {
        if (node.dtype() != DType.F32 || node.rank() != RANK) {
            return Optional.empty();
        }
        return BLEND.find(columns.get("x"))
                .flatMap(rows -> Stream.of(Grid.values())
                        .filter(grid -> follows(columns, COLUMNS, grid) && follows(rows, ROWS, grid))
                        .findFirst()
                        .map(grid -> t.e.applyTo(
                                t.edge(rows.get("x")),
                                "Resize",
                                Map.of("mode", "linear", "coordinate_transformation_mode", grid.attribute),
                                Edge.ABSENT,
                                Edge.ABSENT,
                                t.sizes.vector(node.shape()))))
                .map(resized -> Translator.whole(node, resized));
    }

    private static boolean follows(Match blend, int axis, Grid grid) {
        Size from = blend.get("x").dim(axis);
        double[] low = along(blend.get("low index"), axis);
        double[] high = along(blend.get("high index"), axis);
        double[] lowWeight = along(blend.get("low weight"), axis);
        double[] highWeight = along(blend.get("high weight"), axis);
        if (!from.isConstant()
                || Stream.of(low, high, lowWeight, highWeight).anyMatch(values -> values.length < 2)
                || Stream.of("low", "high")
                        .anyMatch(name -> blend.get(name).op(Op.Gather.class).axis() != axis)) {
            return false;
        }
        for (int i = 0; i < low.length; i++) {
            double source = grid.source(i, (double) from.constant(), low.length);
            double fraction = (high[i] - low[i]) * highWeight[i];
            if (Math.min(low[i], high[i]) < 0
                    || Math.abs(high[i] - low[i]) > 1
                    || Math.min(lowWeight[i], highWeight[i]) < 0
                    || !(Math.abs(lowWeight[i] + highWeight[i] - 1) <= CLOSE)
                    || !(Math.abs(low[i] + fraction - source) <= CLOSE)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the values of a constant that changes along this axis alone, or none. */
    private static double[] along(Node node, int axis) {
        Node line = Splats.unexpanded(node);
        return line.type().count().equals(node.dim(axis)) && line.dim(axis).equals(node.dim(axis))
                ? valuesOf(line)
                : new double[0];
    }

    /** A long table of weights has a column for each neighbour, and no pass has folded its slices. */
    private static double[] valuesOf(Node node) {
        if (node.kind() == Kind.RESHAPE) {
            return valuesOf(node.operand(0));
        }
        if (node.op() instanceof Op.Slice slice
                && slice.axis() == node.rank() - 1
                && node.dim(-1).is(1)
                && slice.start().isConstant()) {
            double[] table = valuesOf(node.operand(0));
            if (table.length == 0) {
                return table;
            }
            int width = (int) node.operand(0).dim(-1).constant();
            double[] column = new double[table.length / width];
            Arrays.setAll(column, row -> table[row * width + (int) slice.start().constant()]);
            return column;
        }
        NdArray value = InitialiserState.valueOf(node);
        return value == null ? new double[0] : value.toDoubleArray();
    }
}
