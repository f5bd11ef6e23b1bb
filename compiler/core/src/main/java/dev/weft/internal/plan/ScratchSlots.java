package dev.weft.internal.plan;

import dev.weft.array.DType;
import dev.weft.internal.schedule.Value;
import dev.weft.internal.schedule.Work;
import dev.weft.internal.size.Size;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Shares slots among values whose lifetimes do not overlap. The sharing is the same under every binding, so a workspace
 * keeps its buffers when sizes change, and each slot is as long as the longest of its values.
 */
final class ScratchSlots {
    /** Sizes are compared as if every dynamic dimension had this size. A poor guess costs only memory. */
    private static final long TYPICAL_DIMENSION = 32;

    /** A value takes a free slot only within this ratio of its size, and leaves the rest for better fits. */
    private static final long MAX_MISFIT = 4;

    /** A value that lives for more steps than this, as a parameter's gradient does, would waste a larger slot for too long. */
    private static final int LONG_LIFE = 64;

    private final List<Plan.Slot> slots;
    private final Map<Integer, Long> typicalSizes = new HashMap<>();

    /** Free slots by storage type and typical size. The one freed last is likeliest to be in cache, so it goes first. */
    private final Map<Class<?>, NavigableMap<Long, Deque<Integer>>> free = new HashMap<>();

    /** Creates an allocator that appends to a plan's slots. */
    ScratchSlots(List<Plan.Slot> slots) {
        this.slots = slots;
    }

    /** Finds a home for each value that the steps write and that has none. Roots keep theirs to the end. */
    void place(List<Work> steps, Set<Value> roots, Map<Value, Integer> homes) {
        Map<Value, Integer> lastUses = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            for (Value value : steps.get(i).buffers()) {
                lastUses.put(value, i);
            }
        }
        for (int i = 0; i < steps.size(); i++) {
            for (Value value : steps.get(i).writes()) {
                boolean longLived = lastUses.getOrDefault(value, i) - i > LONG_LIFE;
                homes.computeIfAbsent(value, homeless -> take(homeless, longLived));
            }
            for (Value value : steps.get(i).buffers()) {
                Integer slot = homes.get(value);
                if (typicalSizes.containsKey(slot) && !roots.contains(value) && lastUses.remove(value, i)) {
                    release(Objects.requireNonNull(slot));
                }
            }
        }
    }

    private int take(Value value, boolean longLived) {
        Size count = value.count();
        long size = Math.max(1, count.evaluate(name -> TYPICAL_DIMENSION));
        NavigableMap<Long, Deque<Integer>> candidates = freeSlots(value.dtype());
        Map.Entry<Long, Deque<Integer>> fit = candidates.ceilingEntry(size);
        if (fit == null || fit.getKey() / (longLived ? 1 : MAX_MISFIT) > size) {
            fit = candidates.floorEntry(size);
        }
        int slot;
        if (fit == null || size / MAX_MISFIT > fit.getKey()) {
            slot = slots.size();
            slots.add(new Plan.Slot(Plan.Role.SCRATCH, value.dtype(), new ArrayList<>()));
        } else {
            slot = fit.getValue().pop();
            if (fit.getValue().isEmpty()) {
                candidates.remove(fit.getKey());
            }
        }
        if (!slots.get(slot).counts().contains(count)) {
            slots.get(slot).counts().add(count);
        }
        typicalSizes.merge(slot, size, Math::max);
        return slot;
    }

    private void release(int slot) {
        freeSlots(slots.get(slot).dtype())
                .computeIfAbsent(typicalSizes.get(slot), size -> new ArrayDeque<>())
                .push(slot);
    }

    private NavigableMap<Long, Deque<Integer>> freeSlots(DType dtype) {
        return free.computeIfAbsent(dtype.storageType(), type -> new TreeMap<>());
    }
}
