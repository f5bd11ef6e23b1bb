package dev.weft.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The index simplifier and its range analysis, against plain arithmetic on the expression as it was written. */
class IndexPropertiesTest {
    private static final Size N = Size.symbol("n");
    private static final Size M = Size.symbol("m");
    private static final List<Size> SIZES = List.of(
            Size.of(2), Size.of(3), Size.of(4), Size.of(6), Size.of(12), N, M, N.times(M), N.times(2), N.plus(1));

    private record Point(long[] loops, ToLongFunction<String> sizes) {
        long of(Size size) {
            return size.evaluate(sizes);
        }

        long of(Index index) {
            long sum = of(index.offset());
            for (Map.Entry<Part, Size> term : index.terms().entrySet()) {
                sum += of(term.getValue()) * of(term.getKey());
            }
            return sum;
        }

        long of(Part part) {
            if (part instanceof Part.Division division) {
                long dividend = of(division.dividend());
                long divisor = of(division.divisor());
                return division.remainder() ? Math.floorMod(dividend, divisor) : Math.floorDiv(dividend, divisor);
            }
            return loops[((Var) part).id()];
        }
    }

    private record Written(Index simplified, ToLongFunction<Point> value) {}

    @Property(tries = 4000, seed = "11")
    void simplifyingKeepsTheValueAndBoundsHold(@ForAll long seed) {
        Random random = new Random(seed);
        List<Var> loops = List.of(new Var(0, pick(random)), new Var(1, pick(random)), new Var(2, pick(random)));
        Written written = draw(random, loops, 5);
        Index index = written.simplified.substitute(Map.of());
        Size least = IndexBounds.least(index);
        Size greatest = IndexBounds.greatest(index);
        for (int trial = 0; trial < 25; trial++) {
            Point point = point(random, loops);
            long value = written.value.applyAsLong(point);
            assertThat(point.of(index)).as("%s", index).isEqualTo(value);
            assertThat(value)
                    .as("the bounds of %s", index)
                    .isBetween(least == null ? value : point.of(least), greatest == null ? value : point.of(greatest));
        }
    }

    @Property(tries = 500, seed = "12")
    void reshapingKeepsThePositionAndLeavesNoDivisionInIt(@ForAll long seed) {
        Random random = new Random(seed);
        List<Size> factors = new ArrayList<>(List.of(pick(random), pick(random), pick(random), pick(random)));
        List<Size> from = regroup(random, factors);
        Collections.shuffle(factors, random);
        List<Size> to = regroup(random, factors);
        List<Var> loops = new ArrayList<>();
        from.forEach(extent -> loops.add(new Var(loops.size(), extent)));

        List<Index> coordinates = Layouts.reshape(Index.listOf(loops), from, to);
        Point point = point(random, loops);
        for (int axis = 0; axis < to.size(); axis++) {
            assertThat(point.of(coordinates.get(axis))).isBetween(0L, point.of(to.get(axis)) - 1);
        }
        assertThat(Layouts.flatten(coordinates, to)).as("%s to %s", from, to).isEqualTo(Layouts.flatten(loops));
    }

    @Test
    void splittingAMergedDynamicAxisGivesItsLoopsBack() {
        List<Var> loops = List.of(new Var(0, N), new Var(1, M), new Var(2, Size.of(32)));
        assertThat(Layouts.unflatten(Layouts.flatten(loops), Var.extents(loops)))
                .isEqualTo(Index.listOf(loops));
    }

    private static Written draw(Random random, List<Var> loops, int depth) {
        if (depth == 0 || random.nextInt(8) == 0) {
            Var loop = loops.get(random.nextInt(loops.size()));
            return random.nextBoolean()
                    ? new Written(Index.of(loop), point -> point.of(loop))
                    : new Written(
                            Layouts.flatten(loops.subList(0, 2)),
                            point -> point.loops[0] * point.of(loops.get(1).extent()) + point.loops[1]);
        }
        Written x = draw(random, loops, depth - 1);
        Size size = pick(random);
        return switch (random.nextInt(7)) {
            case 0, 1 -> {
                Written y = draw(random, loops, Math.max(0, depth - 2));
                yield new Written(
                        x.simplified.times(size).plus(y.simplified),
                        point -> x.value.applyAsLong(point) * point.of(size) + y.value.applyAsLong(point));
            }
            case 2 ->
                new Written(
                        x.simplified.floorDiv(size),
                        point -> Math.floorDiv(x.value.applyAsLong(point), point.of(size)));
            case 3 ->
                new Written(x.simplified.mod(size), point -> Math.floorMod(x.value.applyAsLong(point), point.of(size)));
            case 4 ->
                new Written(
                        x.simplified.negate().plus(size.minus(1)),
                        point -> point.of(size) - 1 - x.value.applyAsLong(point));
            case 5 ->
                new Written(x.simplified.plus(size.negate()), point -> x.value.applyAsLong(point) - point.of(size));
            default -> new Written(x.simplified.floorDiv(size).times(size).plus(x.simplified.mod(size)), x.value);
        };
    }

    private static Point point(Random random, List<Var> loops) {
        Map<String, Long> sizes = Map.of("n", 1L + random.nextInt(6), "m", 1L + random.nextInt(6));
        long[] values = loops.stream()
                .mapToLong(loop -> random.nextLong(loop.extent().evaluate(sizes::get)))
                .toArray();
        return new Point(values, sizes::get);
    }

    private static List<Size> regroup(Random random, List<Size> factors) {
        List<Size> shape = new ArrayList<>();
        for (Size factor : factors) {
            shape.add(
                    shape.isEmpty() || random.nextBoolean()
                            ? factor
                            : shape.remove(shape.size() - 1).times(factor));
        }
        return shape;
    }

    private static Size pick(Random random) {
        return SIZES.get(random.nextInt(SIZES.size()));
    }
}
