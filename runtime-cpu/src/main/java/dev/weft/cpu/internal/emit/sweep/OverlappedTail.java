package dev.weft.cpu.internal.emit.sweep;

import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Store;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Ends a range that is no whole number of vectors with one more vector, which overlaps the one before it. That costs less than a
 * scalar tail, and changes nothing where computing an element twice gives the same.
 *
 * @param condition holds when the range {@code from} to {@code to} may end so
 */
record OverlappedTail(int lanes, String condition) {
    private static final int MOST_COMPARISONS = 8;

    /** Returns the tail for a lowered sweep, if all its work is done by vectors and it reads nothing that it has written. */
    static Optional<OverlappedTail> of(Sweep sweep, StagePlan plan, KernelClass owner) {
        List<Stage> stages = plan.stages().stream()
                .filter(stage -> stage.unit != Stage.Unit.UNIFORM)
                .toList();
        if (stages.isEmpty()
                || !stages.stream().allMatch(stage -> stage.unit.isVector())
                || !sweep.folds().isEmpty()
                || plan.slopes().hasCuts()) {
            return Optional.empty();
        }
        int lanes = stages.stream()
                .mapToInt(stage -> stage.unit.lanes(owner.target()))
                .max()
                .orElseThrow();
        Set<String> conditions = new LinkedHashSet<>(List.of("to - from >= " + lanes));
        for (Form.Load load : loadsOf(sweep)) {
            for (Store store : sweep.stores()) {
                if (load.buffer().slot() == store.buffer().slot()) {
                    return Optional.empty();
                }
                // A state that is updated in place comes as two buffers, and only the launch knows that they are one.
                if (load.index().equals(store.index())
                        && owner.storedType(load.buffer()) == owner.storedType(store.buffer())) {
                    conditions.add("(%s != %s || %s != %s)"
                            .formatted(
                                    owner.array(load.buffer()),
                                    owner.array(store.buffer()),
                                    owner.place(load.buffer(), "0"),
                                    owner.place(store.buffer(), "0")));
                }
            }
        }
        return conditions.size() > MOST_COMPARISONS
                ? Optional.empty()
                : Optional.of(new OverlappedTail(lanes, String.join(" && ", conditions)));
    }

    private static List<Form.Load> loadsOf(Sweep sweep) {
        return sweep.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.LOAD)
                .map(expr -> expr.form(Form.Load.class))
                .toList();
    }
}
