package dev.weft.internal.plan;

import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.RoutineKernel;
import dev.weft.internal.schedule.Schedule;
import dev.weft.internal.schedule.Step;
import dev.weft.internal.schedule.Value;
import dev.weft.internal.schedule.Work;
import dev.weft.internal.state.CacheSlot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Splits a schedule into what runs once, the compute phase and the commit phase, and decides which states are updated
 * in place.
 *
 * <p>A step commits if it writes new state and all that follows from it commits too. A state that is only scattered
 * into is too costly to copy, so there the commit starts at the scatter and takes in every
 * step downstream. That is sound because kernels cannot fail, provided that no index check waits for those steps.
 * A {@link CacheSlot} is scattered into in place without a commit.
 */
final class LaunchOrder {
    private final List<Step> setup = new ArrayList<>();
    private final List<Work> compute = new ArrayList<>();
    private final List<Work> commit = new ArrayList<>();
    private final Map<Value, StateVariable> inPlace = new HashMap<>();

    /** The steps of a run, in the schedule's order. Positions below refer to this list. */
    private final List<Work> steps = new ArrayList<>();

    private final Map<Value, List<Integer>> writers = new HashMap<>();
    private final Map<Value, List<Integer>> readers = new HashMap<>();
    private final Map<StateVariable, Value> oldValues = new HashMap<>();
    private final List<List<Integer>> successors = new ArrayList<>();
    private final BitSet commits = new BitSet();
    private final BitSet needless = new BitSet();

    LaunchOrder(IrGraph graph, Schedule schedule) {
        for (Work work : schedule.work()) {
            if (work instanceof Step step && step.once()) {
                setup.add(step);
            } else {
                steps.add(work);
            }
        }
        if (!graph.assignments().isEmpty()) {
            link();
            chooseCommits(graph);
            graph.assignments().forEach((variable, node) -> tryInPlace(variable, new Value(node)));
        }
        for (int i = 0; i < steps.size(); i++) {
            if (!needless.get(i)) {
                (commits.get(i) ? commit : compute).add(steps.get(i));
            }
        }
    }

    List<Step> setup() {
        return setup;
    }

    List<Work> compute() {
        return compute;
    }

    List<Work> commit() {
        return commit;
    }

    /** Returns the launches of one run: those that compute, and then those that commit. */
    List<Work> run() {
        return Stream.concat(compute.stream(), commit.stream()).toList();
    }

    /** Returns the values that steps write straight into a state's own buffer. */
    Map<Value, StateVariable> inPlace() {
        return inPlace;
    }

    private void link() {
        for (int i = 0; i < steps.size(); i++) {
            successors.add(new ArrayList<>());
            for (Value value : steps.get(i).buffers()) {
                for (int writer : positions(writers, value)) {
                    successors.get(writer).add(i);
                }
                if (value.node().op() instanceof Op.State state) {
                    oldValues.put(state.variable(), value);
                }
            }
            record(readers, steps.get(i).reads(), i);
            record(writers, steps.get(i).writes(), i);
        }
    }

    private void chooseCommits(IrGraph graph) {
        BitSet feedsCheck = new BitSet();
        graph.checks()
                .forEach(check -> positions(writers, new Value(check.indices())).forEach(feedsCheck::set));
        for (int i = steps.size() - 1; i >= 0; i--) {
            // A routine may allocate and a decision may fail, so like a check they must not wait for the commit.
            if (!(steps.get(i) instanceof Step step)
                    || step.kernel() instanceof RoutineKernel
                    || successors.get(i).stream().anyMatch(feedsCheck::get)) {
                feedsCheck.set(i);
            }
        }
        BitSet writesState = new BitSet();
        graph.assignments().forEach((variable, node) -> {
            if (variable instanceof CacheSlot) {
                return;
            }
            List<Integer> own = positions(writers, new Value(node));
            own.forEach(writesState::set);
            if (scattersInto(variable, node) && own.stream().noneMatch(feedsCheck::get)) {
                own.forEach(commits::set);
            }
        });
        for (int i = commits.nextSetBit(0); i >= 0; i = commits.nextSetBit(i + 1)) {
            successors.get(i).forEach(commits::set);
        }
        for (int i = writesState.length() - 1; i >= 0; i = writesState.previousSetBit(i - 1)) {
            if (!feedsCheck.get(i) && successors.get(i).stream().allMatch(commits::get)) {
                commits.set(i);
            }
        }
    }

    private void tryInPlace(StateVariable variable, Value fresh) {
        List<Integer> own = positions(writers, fresh);
        boolean mayWrite = variable instanceof CacheSlot || own.stream().allMatch(commits::get);
        if (own.isEmpty() || fresh.node().kind() == Kind.RESULT || inPlace.containsKey(fresh) || !mayWrite) {
            return;
        }
        int first = own.get(0);
        // The step before a scatter copies the old contents, which in place are there already.
        boolean onlyCopies = scattersInto(variable, fresh.node())
                && own.size() == 2
                && steps.get(first).writes().size() == 1;
        int firstChange = onlyCopies ? own.get(1) : first;
        Value old = oldValues.get(variable);
        if (old != null) {
            for (int reader : positions(readers, old)) {
                boolean before = !commits.get(reader) || reader < firstChange;
                if (!before && !(reader == first && own.size() == 1 && canOverwrite(steps.get(first), old, fresh))) {
                    return;
                }
            }
        }
        inPlace.put(fresh, variable);
        if (onlyCopies) {
            needless.set(first);
        }
    }

    static boolean scattersInto(StateVariable variable, Node node) {
        return node.kind() == Kind.SCATTER
                && Lowering.withoutReshape(node.operand(0)).op() instanceof Op.State state
                && state.variable().equals(variable);
    }

    private static boolean canOverwrite(Work work, Value old, Value fresh) {
        return work instanceof Step step && step.kernel().canOverwrite(bufferOf(step, old), bufferOf(step, fresh));
    }

    private static Buffer bufferOf(Step step, Value value) {
        return new Buffer(step.buffers().indexOf(value), value.dtype());
    }

    private static void record(Map<Value, List<Integer>> table, List<Value> values, int position) {
        values.forEach(
                value -> table.computeIfAbsent(value, any -> new ArrayList<>()).add(position));
    }

    private static List<Integer> positions(Map<Value, List<Integer>> table, Value value) {
        return table.getOrDefault(value, List.of());
    }
}
