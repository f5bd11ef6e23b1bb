package dev.weft.cpu.internal.lower;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Part.Division;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How indices and values change along one loop.
 *
 * <p>The loop is cut into segments wherever a guard changes its sign or a quotient its value. Within a segment, pads,
 * concats, rolls and windows are then plain strided accesses with nothing to mask. No cut depends on data, because
 * cuts decide the order of sums.
 */
public final class Slopes {
    /** Shorter segments cost more to set up than dividing for each element does. */
    private static final int SHORTEST_SEGMENT = 4;

    private final Var loop;
    private final Set<Expr> varying = new HashSet<>();
    private final Map<Index, Optional<Size>> slopes = new HashMap<>();
    private final Map<Index, Size> signCuts = new LinkedHashMap<>();
    private final Map<Division, Size> quotientCuts = new LinkedHashMap<>();

    /** Analyses the expressions, which come dependencies first, and the stores' indices. */
    public Slopes(Var loop, List<Expr> expressions, List<Store> stores) {
        this(loop, expressions, stores, expr -> false);
    }

    /** A load that is {@code rewritten} by the loop itself varies even where its index does not. */
    public Slopes(Var loop, List<Expr> expressions, List<Store> stores, Predicate<Expr> rewritten) {
        this.loop = loop;
        for (Expr expr : expressions) {
            if (analyse(expr) || rewritten.test(expr)) {
                varying.add(expr);
            }
        }
        stores.forEach(store -> of(store.index()));
    }

    /** Analyses one index with its guards. */
    public static Slopes of(Var loop, Index index, List<Index> guards) {
        List<Expr> lookups = new ArrayList<>(index.lookups());
        guards.forEach(guard -> lookups.addAll(guard.lookups()));
        Slopes slopes = new Slopes(loop, Expr.postOrder(lookups), List.of());
        slopes.of(index);
        guards.forEach(slopes::cutAtSignChange);
        return slopes;
    }

    /** Returns by how much the index grows in each step within a segment, or null if that is not constant. */
    public @Nullable Size of(Index index) {
        Optional<Size> slope = slopes.get(index);
        if (slope == null) {
            slope = Optional.ofNullable(compute(index));
            slopes.put(index, slope);
        }
        return slope.orElse(null);
    }

    /** Returns the stride of a load within a segment, or null if it has none or its guards change there. */
    public @Nullable Size stride(Form.Load load) {
        return stride(load.index(), load.guards());
    }

    public @Nullable Size stride(Index index, List<Index> guards) {
        for (Index guard : guards) {
            if (!keepsItsSign(guard)) {
                return null;
            }
        }
        return of(index);
    }

    /** Tells whether a guard holds throughout a segment or nowhere in it. */
    private boolean keepsItsSign(Index guard) {
        Size slope = of(guard);
        return slope != null && (slope.is(0) || guard.lookups().isEmpty());
    }

    /** Tells whether the value changes within a segment. */
    public boolean varies(Expr expr) {
        return varying.contains(expr);
    }

    public boolean hasCuts() {
        return !signCuts.isEmpty() || !quotientCuts.isEmpty();
    }

    /** Tells whether a step of another loop moves any cut. */
    public boolean cutsDependOn(Var other) {
        return signCuts.keySet().stream().anyMatch(index -> index.hasLeaf(other::equals))
                || quotientCuts.keySet().stream()
                        .anyMatch(division -> division.dividend().hasLeaf(other::equals));
    }

    /** Returns the indices at whose change of sign a segment ends, with their slopes. */
    public Map<Index, Size> signCuts() {
        return signCuts;
    }

    /** Returns the quotients at whose change a segment ends, with their dividends' slopes. */
    public Map<Division, Size> quotientCuts() {
        return quotientCuts;
    }

    private boolean analyse(Expr expr) {
        return switch (expr.tag()) {
            case CONSTANT, REDUCE, PRODUCT -> false;
            case SCAN -> true;
            case APPLY, CAST, BITCAST -> Lists.any(expr.operands(), varying::contains);
            case POSITION -> !Size.ZERO.equals(of(expr.indices().get(0)));
            case HOLDS -> !cutAtSignChange(expr.indices().get(0));
            case LOAD -> {
                Form.Load load = expr.form(Form.Load.class);
                load.guards().forEach(this::cutAtSignChange);
                yield !Size.ZERO.equals(stride(load));
            }
        };
    }

    /** Tells whether cutting keeps the index's sign the same throughout a segment. */
    private boolean cutAtSignChange(Index index) {
        boolean keepsSign = keepsItsSign(index);
        if (keepsSign && !Size.ZERO.equals(of(index))) {
            signCuts.put(index, Objects.requireNonNull(of(index)));
        }
        return keepsSign;
    }

    private @Nullable Size compute(Index index) {
        Size sum = Size.ZERO;
        for (Map.Entry<Part, Size> term : index.terms().entrySet()) {
            Size slope = compute(term.getKey());
            if (slope == null) {
                return null;
            }
            sum = sum.plus(slope.times(term.getValue()));
        }
        return sum;
    }

    private @Nullable Size compute(Part part) {
        if (part instanceof Part.Lookup lookup) {
            return varies(lookup.position()) ? null : Size.ZERO;
        }
        if (!(part instanceof Division division)) {
            return part.equals(loop) ? Size.ONE : Size.ZERO;
        }
        Size slope = of(division.dividend());
        if (slope == null || slope.is(0)) {
            return slope;
        }
        Size divisor = division.divisor();
        if (!slope.isConstant()
                || !division.dividend().lookups().isEmpty()
                || (divisor.isConstant() && divisor.constant() < SHORTEST_SEGMENT * Math.abs(slope.constant()))) {
            return null;
        }
        quotientCuts.put(new Division(division.dividend(), divisor, false), slope);
        return division.remainder() ? slope : Size.ZERO;
    }
}
