package dev.weft.internal.plan;

import dev.weft.array.DType;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.CacheSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A schedule in the form in which it runs: numbered buffers and an order of actions on them. It refers to no graph and
 * holds no weights, so that a program keeps alive only what its kernels read.
 *
 * <p>Slots are numbered inputs first, then outputs, then states, then the arrays of a cache, then the rest. None is complex.
 *
 * @param setup what runs once, when the program is compiled
 * @param compute what runs first in each run. It may be interrupted, and writes no state but a cache.
 * @param checks the index checks. Those on slots are made between the two phases, and the others before both.
 * @param commit what runs last and writes the states. Nothing in it can fail.
 * @param carriedSizes for the body of a loop, the sizes that change from round to round
 */
public record Plan(
        List<Slot> slots,
        List<StateUse> states,
        List<CacheSlot> caches,
        List<Guard> guards,
        List<Launch> setup,
        List<Action> compute,
        List<Check> checks,
        List<Action> commit,
        List<String> carriedSizes) {

    public enum Role {
        INPUT,
        OUTPUT,
        STATE,
        CONSTANT,
        SCRATCH,
        /** In a body, a buffer of the plan around it. */
        BORROWED
    }

    /**
     * One buffer.
     *
     * @param counts the element counts of the values that it holds in turn; none for an input that nothing reads
     */
    public record Slot(Role role, DType dtype, List<Size> counts) {}

    public record StateUse(StateVariable variable, boolean assigned) {}

    public sealed interface Action permits Launch, Copy, Decision {
        List<Integer> slots();
    }

    public record Launch(Kernel kernel, List<Integer> slots, List<Size> arguments) implements Action {
        public long[] evaluate(ToLongFunction<String> sizes) {
            long[] values = new long[arguments.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = arguments.get(i).evaluate(sizes);
            }
            return values;
        }
    }

    public record Copy(int source, int target, Size count) implements Action {
        @Override
        public List<Integer> slots() {
            return List.of(source, target);
        }
    }

    /** Returns the slots that the index checks read back. */
    public List<Integer> checkedSlots() {
        return checks.stream()
                .filter(check -> check.indices() instanceof Check.InSlot)
                .map(check -> ((Check.InSlot) check.indices()).slot())
                .toList();
    }

    /** Returns the launches of a run in order, and in each decision's place those of its bodies. */
    public Stream<Launch> launches() {
        return actions().stream()
                .flatMap(action -> action instanceof Decision decision
                        ? decision.bodies().stream().flatMap(Plan::launches)
                        : Stream.of(action).filter(Launch.class::isInstance).map(Launch.class::cast));
    }

    public List<Decision> decisions() {
        return compute.stream()
                .filter(Decision.class::isInstance)
                .map(Decision.class::cast)
                .toList();
    }

    /** Returns the actions of one run, in order. */
    public List<Action> actions() {
        List<Action> actions = new ArrayList<>(compute);
        actions.addAll(commit);
        return actions;
    }
}
