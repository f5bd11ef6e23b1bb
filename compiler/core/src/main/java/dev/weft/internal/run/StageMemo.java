package dev.weft.internal.run;

import dev.weft.internal.plan.Stage;
import dev.weft.internal.size.Guard;
import org.jspecify.annotations.Nullable;

/** Remembers how one workspace has bound a stage, so that sizes which it has met before cost a comparison and no allocation. */
final class StageMemo {
    private static final int PLACE_BITS = 8;
    private static final int PROBES = 4;

    /** Its multiples spread consecutive sizes evenly over the places. */
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private record Entry(long[] sizes, BoundStage bound) {}

    private final LoadedPlan loaded;
    private final Stage stage;
    private final RunSizes sizes;
    private final RunSizes.Cell[] key;

    /** A set of sizes lies within a few places of its own. If those are all taken, it displaces another. */
    private final @Nullable Entry[] entries;

    StageMemo(LoadedPlan loaded, Stage stage, RunSizes sizes) {
        this.loaded = loaded;
        this.stage = stage;
        this.sizes = sizes;
        this.key = sizes.cells(stage.sizes());
        this.entries = new Entry[key.length == 0 ? 1 : 1 << PLACE_BITS];
    }

    /** Returns the stage at the present sizes. */
    BoundStage current() {
        long hash = 0;
        for (RunSizes.Cell cell : key) {
            hash = (hash + cell.value) * GOLDEN_RATIO;
        }
        int home = (int) (hash >>> (Long.SIZE - PLACE_BITS));
        for (int probe = 0; probe < PROBES; probe++) {
            int place = (home + probe) & (entries.length - 1);
            Entry entry = entries[place];
            if (entry == null) {
                return bindAt(place);
            }
            if (isCurrent(entry)) {
                return entry.bound;
            }
        }
        return bindAt(home);
    }

    private boolean isCurrent(Entry entry) {
        for (int i = 0; i < key.length; i++) {
            if (entry.sizes[i] != key[i].value) {
                return false;
            }
        }
        return true;
    }

    private BoundStage bindAt(int place) {
        for (Guard guard : stage.guards()) {
            if (!guard.holds(sizes)) {
                throw new BrokenGuardException(guard, sizes);
            }
        }
        long[] values = new long[key.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = key[i].value;
        }
        BoundStage bound = new BoundStage(loaded, stage, sizes);
        entries[place] = new Entry(values, bound);
        return bound;
    }
}
