package dev.weft.internal.plan;

import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The parts of a plan that can be bound once some sizes are known, and no sooner. A run binds them anew only when those change.
 *
 * @param sizes the names of all the sizes that these parts mention
 * @param counts by slot, the elements of values that it must have room for
 * @param actions positions among {@link Plan#actions}, of launches and copies
 * @param checks positions among {@link Plan#checks}
 */
public record Stage(
        Set<String> sizes,
        List<Guard> guards,
        Map<Integer, List<Size>> counts,
        List<Integer> actions,
        List<Integer> checks) {
    /** The stage of the sizes that are known before the plan runs. */
    public static final int START = 0;

    /** The stage of the sizes of a loop's carried values. */
    public static final int ROUND = 1;

    /** The stage that follows the plan's first decision. Each decision has one. */
    public static final int FIRST_DECISION = 2;

    private Stage() {
        this(new TreeSet<>(), new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>());
    }

    public static List<Stage> of(Plan plan) {
        List<Stage> stages = new ArrayList<>(List.of(new Stage(), new Stage()));
        Map<String, Integer> stageOfSize = new HashMap<>();
        plan.carriedSizes().forEach(name -> stageOfSize.put(name, ROUND));
        for (Decision decision : plan.decisions()) {
            decision.sizes().forEach(name -> stageOfSize.put(name, stages.size()));
            stages.add(new Stage());
        }
        Function<List<Size>, Stage> stageFor = sizes -> {
            Set<String> names = new HashSet<>();
            sizes.forEach(size -> names.addAll(size.symbols()));
            int latest = START;
            for (String name : names) {
                latest = Math.max(latest, stageOfSize.getOrDefault(name, START));
            }
            stages.get(latest).sizes.addAll(names);
            return stages.get(latest);
        };
        plan.guards()
                .forEach(guard -> stageFor.apply(List.of(guard.left(), guard.right()))
                        .guards
                        .add(guard));
        for (int slot = 0; slot < plan.slots().size(); slot++) {
            stages.get(START).counts.put(slot, new ArrayList<>());
            for (Size count : plan.slots().get(slot).counts()) {
                stageFor.apply(List.of(count))
                        .counts
                        .computeIfAbsent(slot, any -> new ArrayList<>())
                        .add(count);
            }
        }
        List<Plan.Action> actions = plan.actions();
        for (int i = 0; i < actions.size(); i++) {
            if (actions.get(i) instanceof Plan.Launch launch) {
                stageFor.apply(launch.arguments()).actions.add(i);
            } else if (actions.get(i) instanceof Plan.Copy copy) {
                stageFor.apply(List.of(copy.count())).actions.add(i);
            }
        }
        for (int i = 0; i < plan.checks().size(); i++) {
            Check check = plan.checks().get(i);
            stageFor.apply(List.of(check.count(), check.bound())).checks.add(i);
        }
        return List.copyOf(stages);
    }
}
