package dev.weft.internal.size;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Simplification and proofs about sizes, against plain arithmetic on the expression as it was written. */
@PropertyDefaults(tries = 2000, edgeCases = EdgeCasesMode.NONE)
class SizePropertiesTest {
    private static final long[] LENGTHS = {0, 1, 2, 3, 7, 12};

    /** An expression in two dimensions: its simplified size, and a direct evaluation. */
    record Expression(String text, Size size, LongBinaryOperator value) {
        Expression combine(String name, BinaryOperator<Size> symbolic, LongBinaryOperator plain, Expression other) {
            return new Expression(
                    name + "(" + text + ", " + other.text + ")",
                    symbolic.apply(size, other.size),
                    (m, n) -> plain.applyAsLong(value.applyAsLong(m, n), other.value.applyAsLong(m, n)));
        }

        @Override
        public String toString() {
            return text + " = " + size;
        }
    }

    @Property(seed = "1")
    void simplificationKeepsTheValue(@ForAll("expressions") Expression e) {
        assertEverywhere((m, n) -> evaluate(e.size(), m, n) == e.value().applyAsLong(m, n));
    }

    @Property(seed = "2")
    void provedOrderHolds(@ForAll("expressions") Expression a, @ForAll("expressions") Expression b) {
        boolean atMost = a.size().isAtMost(b.size());
        boolean differs = a.size().differsFrom(b.size());
        assertEverywhere((m, n) -> {
            int order = Long.compare(a.value().applyAsLong(m, n), b.value().applyAsLong(m, n));
            return (!atMost || order <= 0) && (!differs || order != 0);
        });
    }

    @Property(seed = "3")
    void substitutionAgreesWithEvaluation(@ForAll("expressions") Expression e) {
        Size shifted = e.size()
                .substitute(name -> name.equals("m") ? Size.symbol("n").times(2).plus(1) : Size.symbol("m"));
        assertEverywhere((m, n) -> evaluate(shifted, m, n) == e.value().applyAsLong(2 * n + 1, m));
    }

    @Test
    void everydayFactsAreProved() {
        Size n = Size.symbol("n");
        assertThat(n.floorDiv(2).isAtMost(n)).isTrue();
        assertThat(n.min(Size.of(5)).isAtMost(n)).isTrue();
        assertThat(n.mod(8).isAtMost(Size.of(7))).isTrue();
        assertThat(n.isAtMost(n.ceilDiv(4).times(4))).isTrue();
        assertThat(n.times(384).floorDiv(32)).isEqualTo(n.times(12));
    }

    @Provide
    Arbitrary<Expression> expressions() {
        return Arbitraries.longs().map(seed -> expression(new SplittableRandom(seed), 3));
    }

    private static Expression expression(SplittableRandom random, int depth) {
        if (depth == 0 || random.nextInt(5) == 0) {
            long constant = random.nextInt(-3, 9);
            return switch (random.nextInt(3)) {
                case 0 -> new Expression("m", Size.symbol("m"), (m, n) -> m);
                case 1 -> new Expression("n", Size.symbol("n"), (m, n) -> n);
                default -> new Expression(Long.toString(constant), Size.of(constant), (m, n) -> constant);
            };
        }
        Expression left = expression(random, depth - 1);
        Expression right = expression(random, depth - 1);
        return switch (random.nextInt(7)) {
            case 0 -> left.combine("plus", Size::plus, Long::sum, right);
            case 1 -> left.combine("minus", Size::minus, Math::subtractExact, right);
            case 2 -> left.combine("times", Size::times, Math::multiplyExact, right);
            case 3 -> left.combine("min", Size::min, Math::min, right);
            case 4 -> left.combine("max", Size::max, Math::max, right);
            case 5 -> left.combine("floorDiv", Size::floorDiv, Math::floorDiv, right);
            default -> left.combine("mod", Size::mod, Math::floorMod, right);
        };
    }

    /** Bindings under which the written expression divides by zero are left out, since a common factor may cancel. */
    private static void assertEverywhere(BiPredicate<Long, Long> holds) {
        List<String> failures = new ArrayList<>();
        for (long m : LENGTHS) {
            for (long n : LENGTHS) {
                try {
                    if (!holds.test(m, n)) {
                        failures.add("m = " + m + ", n = " + n);
                    }
                } catch (ArithmeticException dividesByZero) {
                    continue;
                }
            }
        }
        assertThat(failures).isEmpty();
    }

    private static long evaluate(Size size, long m, long n) {
        return size.evaluate(name -> name.equals("m") ? m : n);
    }
}
