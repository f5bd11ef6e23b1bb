package dev.weft.cpu.internal.emit.sweep;

import dev.weft.cpu.internal.emit.sweep.Stage.Unit;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.lower.Expansion;
import dev.weft.cpu.internal.lower.FoldOrder;
import dev.weft.cpu.internal.lower.Slopes;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Divides a lowered sweep into stages, each of one unit and small enough for the JIT.
 *
 * <p>HotSpot does not compile a method of over 8,000 bytes, and well before that it stops inlining the Vector API, after
 * which every vector is an allocation.
 */
final class StagePlan {
    /** Up to this much vector work, moving strided data through scratch arrays costs more than it saves. */
    private static final int NOT_WORTH_A_STAGE = 2;

    /** The Vector API's conversions take more inlining than its other operations. */
    private static final int CONVERSION_WEIGHT = 2;

    private final Sweep sweep;
    private final Slopes slopes;
    private final Units units;
    private final Latencies latencies;
    private final int capacity;
    private final boolean allScalar;

    private final List<Stage> stages = new ArrayList<>();
    private final Map<Expr, Stage> homes = new HashMap<>();

    /** For each value that some other stage reads, the last such stage. */
    private final Map<Expr, Integer> lastReaders = new LinkedHashMap<>();

    /** For each index, the last stage that loads from it. */
    private final Map<Index, Integer> lastLoads = new HashMap<>();

    /** Set once a sequential sweep has read its target: from there to the store it must be one loop. */
    private boolean sealed;

    /** Plans a sweep, whose long chains of dependent steps it may be told to cut. */
    StagePlan(Sweep sweep, KernelClass owner, boolean cutsChains) {
        List<Expr> expressions = sweep.expressions();
        this.sweep = sweep;
        this.slopes = new Slopes(sweep.loop(), expressions, sweep.stores(), this::isTargetOfSequence);
        this.units = new Units(owner, slopes);
        this.capacity = owner.stageCapacity();
        this.latencies = new Latencies(cutsChains ? expressions : List.of(), slopes);
        this.allScalar = isBetterAsScalar(expressions, owner.target());

        for (Expr expr : expressions) {
            if (!slopes.varies(expr) && expr.tag() != Form.Tag.CONSTANT) {
                place(expr, Unit.UNIFORM);
            }
        }
        for (Expr expr : expressions) {
            if (slopes.varies(expr) && !isReadOnDemand(expr)) {
                place(expr, unit(units.of(expr)));
            }
        }
        sweep.folds().forEach(this::place);
        // Addresses and cuts read looked-up positions outside any stage's list of inputs.
        expressions.forEach(expr -> expr.indices().forEach(this::keepLookups));
        sweep.stores().forEach(store -> keepLookups(store.index()));
        placeStores();
    }

    Slopes slopes() {
        return slopes;
    }

    List<Stage> stages() {
        return stages;
    }

    /** Returns the stage that computes the value, or null for a constant or a value that each stage reads itself. */
    @Nullable
    Stage home(Expr expr) {
        return homes.get(expr);
    }

    /** Returns the last stage, other than its own, that reads the value, or null if there is none. */
    @Nullable
    Integer lastReader(Expr expr) {
        return lastReaders.get(expr);
    }

    private boolean isBetterAsScalar(List<Expr> expressions, Target target) {
        if (!FoldOrder.usesLanes(sweep, target) || sweep.range() == Sweep.Range.SEQUENTIAL) {
            return true;
        }
        if (sweep.folds().stream().anyMatch(Sweep.Fold::isOrdered)) {
            return false;
        }
        boolean anyScalar = sweep.stores().stream().anyMatch(store -> units.of(store) == Unit.SCALAR);
        int vectorWork = sweep.folds().size();
        for (Expr expr : expressions) {
            if (slopes.varies(expr)) {
                boolean vector = units.of(expr).isVector();
                anyScalar |= !vector;
                vectorWork += vector && expr.tag() == Form.Tag.APPLY ? operations(expr) : 0;
            }
        }
        return anyScalar && vectorWork <= NOT_WORTH_A_STAGE;
    }

    private Unit unit(Unit preferred) {
        return allScalar ? Unit.SCALAR : preferred;
    }

    /** A strided load or position costs no more to repeat than to fetch from a scratch array. */
    private boolean isReadOnDemand(Expr expr) {
        if (expr.form() instanceof Form.Load load) {
            return slopes.stride(load) != null && !isTargetOfSequence(expr);
        }
        return expr.form() instanceof Form.Position position && slopes.of(position.index()) != null;
    }

    private boolean isTargetOfSequence(Expr expr) {
        return sweep.range() == Sweep.Range.SEQUENTIAL
                && expr.form() instanceof Form.Load load
                && sweep.stores().stream().anyMatch(store -> store.buffer().equals(load.buffer()));
    }

    private void place(Expr expr, Unit unit) {
        if (isTargetOfSequence(expr)) {
            sealed = true;
        }
        int weight = (unit.isVector() ? operations(expr) : 1) + weight(expr.indices());
        int earliest = 0;
        for (Expr input : expr.dependencies()) {
            Stage home = homes.get(input);
            if (home != null && home.unit.isVector() && latencies.part(input) < latencies.part(expr)) {
                earliest = Math.max(earliest, home.number + 1);
            }
        }
        Stage stage = find(unit, expr.dependencies(), weight, earliest);
        stage.values.add(expr);
        homes.put(expr, stage);
        noteLoad(expr, stage);
    }

    private void place(Sweep.Fold fold) {
        int earliest = 0;
        for (Stage stage : stages) {
            // A stage that falls back on its scalar form would add those elements out of their order.
            earliest = fold.isOrdered() && stage.mayFallBack() ? stage.number + 1 : earliest;
        }
        find(unit(units.of(fold)), List.of(fold.value()), NOT_WORTH_A_STAGE + 2, earliest)
                .folds
                .add(fold);
    }

    /** A launch may overwrite a buffer that it reads, so a store comes after every load from the same index. */
    private void placeStores() {
        if (sweep.stores().size() > 1) {
            for (Store store : sweep.stores()) {
                Expr value = store.value();
                if (value.tag() == Form.Tag.LOAD && !homes.containsKey(value)) {
                    place(value, unit(units.of(value)));
                }
            }
        }
        for (Store store : sweep.stores()) {
            int earliest = lastLoads.getOrDefault(store.index(), 0);
            find(unit(units.of(store)), store.dependencies(), 1 + weight(List.of(store.index())), earliest)
                    .stores
                    .add(store);
        }
    }

    /** Returns the first stage of the unit that has room and comes no earlier than the inputs, and books the room. */
    private Stage find(Unit unit, List<Expr> inputs, int ownWeight, int notBefore) {
        int earliest = unit == Unit.UNIFORM || allScalar ? Math.max(0, stages.size() - 1) : notBefore;
        for (Expr input : inputs) {
            if (unit.isVector()
                    && slopes.varies(input)
                    && !homes.containsKey(input)
                    && !units.of(input).isVector()) {
                place(input, Unit.SCALAR);
            }
            Stage home = homes.get(input);
            earliest = Math.max(earliest, home == null ? 0 : home.number);
        }
        for (int number = earliest; ; number++) {
            boolean fresh = number == stages.size();
            if (fresh) {
                stages.add(new Stage(number, unit));
            }
            Stage stage = stages.get(number);
            int weight = ownWeight;
            for (Expr input : inputs) {
                weight += Objects.equals(homes.get(input), stage) ? 0 : 1 + weight(input.indices());
            }
            if (stage.unit == unit && (fresh || sealed || stage.weight + weight <= capacity)) {
                stage.weight += weight;
                inputs.forEach(input -> noteRead(input, stage));
                return stage;
            }
        }
    }

    private void keepLookups(Index index) {
        for (Expr position : index.lookups()) {
            if (!slopes.varies(position) && homes.containsKey(position)) {
                lastReaders.put(position, Integer.MAX_VALUE);
            }
        }
    }

    private void noteRead(Expr input, Stage reader) {
        Stage home = homes.get(input);
        if (home == null) {
            noteLoad(input, reader);
        } else if (!home.equals(reader)) {
            lastReaders.merge(input, reader.number, Math::max);
        }
    }

    private void noteLoad(Expr expr, Stage stage) {
        if (expr.form() instanceof Form.Load load) {
            lastLoads.merge(load.index(), stage.number, Math::max);
        }
    }

    private static int operations(Expr expr) {
        return Expansion.of(expr).map(Expansion::steps).orElse(List.of(expr)).stream()
                .mapToInt(step -> step.tag() == Form.Tag.BITCAST || step.tag() == Form.Tag.CAST ? CONVERSION_WEIGHT : 1)
                .sum();
    }

    /** Returns what an access costs beyond its one operation: its guards, and the divisions in them and in its index. */
    private static int weight(List<Index> indices) {
        return Math.max(0, indices.size() - 1)
                + indices.stream().mapToInt(Index::divisions).sum();
    }
}
