package dev.weft.internal.run;

import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The present value of every size in one workspace. No two bodies of a program give sizes of one name, so they all share it. */
final class RunSizes implements ToLongFunction<String> {
    private static final long UNKNOWN = -1;

    /** One size. Whoever reads or sets it in every round finds it once. */
    static final class Cell {
        long value = UNKNOWN;
    }

    /** Sets some sizes to expressions, which may mention those very sizes. */
    final class Update {
        private final Cell[] targets;
        private final Size[] expressions;
        private final long[] values;

        Update(Map<String, Size> sizes) {
            targets = cells(sizes.keySet());
            expressions = sizes.values().toArray(Size[]::new);
            values = new long[targets.length];
        }

        /** Tells whether any of the sizes has changed. */
        boolean apply() {
            for (int i = 0; i < values.length; i++) {
                values[i] = expressions[i].evaluate(RunSizes.this);
            }
            boolean changed = false;
            for (int i = 0; i < values.length; i++) {
                changed |= targets[i].value != values[i];
                targets[i].value = values[i];
            }
            return changed;
        }
    }

    private final Map<String, Cell> cells = new HashMap<>();

    Cell cell(String name) {
        return cells.computeIfAbsent(name, any -> new Cell());
    }

    Cell[] cells(Collection<String> names) {
        return names.stream().map(this::cell).toArray(Cell[]::new);
    }

    Update update(Map<String, Size> sizes) {
        return new Update(sizes);
    }

    /** Forgets all sizes but these. */
    void reset(Map<String, Long> dimensions) {
        cells.values().forEach(cell -> cell.value = UNKNOWN);
        dimensions.forEach((name, size) -> cell(name).value = size);
    }

    @Override
    public long applyAsLong(String name) {
        Cell cell = cells.get(name);
        if (cell == null || cell.value == UNKNOWN) {
            throw Signature.unbound(name);
        }
        return cell.value;
    }
}
