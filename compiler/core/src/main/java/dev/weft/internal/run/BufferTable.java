package dev.weft.internal.run;

import dev.weft.array.DType;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.MemoryLimits;
import dev.weft.internal.plan.Plan;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The buffer in each slot for one run at a time, with the array of buffers that each action is launched with. */
final class BufferTable {
    private static final long UNALLOCATED = -1;

    private final Plan plan;
    private final Memory memory;
    private final Lane lane;
    private final @Nullable Object[] buffers;
    private final @Nullable Object[][] arguments;

    /** For each slot, pairs of an action and a position among its buffers. */
    private final int[][] uses;

    private final long[] capacities;
    private final boolean[] owned;
    private final long smallBytes;
    private long heldBytes;
    private long version;

    BufferTable(LoadedPlan loaded, Lane lane) {
        this.plan = loaded.plan();
        List<Plan.Action> actions = plan.actions();
        this.memory = loaded.memory();
        this.lane = lane;
        this.buffers = new Object[plan.slots().size()];
        this.arguments = actions.stream()
                .map(action -> new Object[action.slots().size()])
                .toArray(Object[][]::new);
        this.uses = uses(actions, buffers.length);
        this.capacities = new long[buffers.length];
        this.owned = new boolean[buffers.length];
        this.smallBytes = memory.capacityBytes() / 8;
        Arrays.fill(capacities, UNALLOCATED);
        for (int slot = 0; slot < buffers.length; slot++) {
            owned[slot] = loaded.belongsToWorkspace(slot);
            set(slot, loaded.constant(slot));
        }
    }

    Object get(int slot) {
        return Objects.requireNonNull(buffers[slot]);
    }

    void set(int slot, @Nullable Object buffer) {
        if (buffers[slot] != buffer) {
            buffers[slot] = buffer;
            version++;
            int[] places = uses[slot];
            for (int i = 0; i < places.length; i += 2) {
                arguments[places[i]][places[i + 1]] = buffer;
            }
        }
    }

    @SuppressWarnings("NullAway") // Only a constant that its step does not read is still null at a launch.
    Object[] arguments(int action) {
        return arguments[action];
    }

    /** Returns a number that changes whenever any slot's buffer does. */
    long version() {
        return version;
    }

    long heldBytes() {
        return heldBytes;
    }

    boolean owns(int slot) {
        return owned[slot];
    }

    /** Fills a slot for good with a buffer that is not this table's to grow or free. */
    void disown(int slot, Object buffer) {
        owned[slot] = false;
        set(slot, buffer);
    }

    /** Tells whether so many bytes are a small part of the memory. */
    boolean isSmall(long bytes) {
        return bytes < smallBytes;
    }

    /**
     * Makes a buffer large enough, if this table owns it.
     *
     * @param withHeadroom whether to leave room for it to grow further
     */
    void makeRoom(int slot, long count, boolean withHeadroom, boolean keepContents) {
        if (count > capacities[slot] && owned[slot]) {
            long roomy = withHeadroom ? Math.min(capacities[slot] + capacities[slot] / 4, memory.maxElements()) : 0;
            replace(slot, Math.max(count, roomy), keepContents && capacities[slot] > 0);
        }
    }

    /** Exchanges the buffers of two slots that this table owns, and that hold one type. */
    void swap(int first, int second) {
        Object buffer = buffers[first];
        long capacity = capacities[first];
        set(first, buffers[second]);
        capacities[first] = capacities[second];
        set(second, buffer);
        capacities[second] = capacity;
    }

    /** Lets go of the buffers of the plan around this one, some of which are the caller's arrays. */
    void returnBorrowed() {
        for (int slot = 0; slot < buffers.length; slot++) {
            if (plan.slots().get(slot).role() == Plan.Role.BORROWED) {
                set(slot, null);
            }
        }
    }

    void freeAll() {
        for (int slot = 0; slot < buffers.length; slot++) {
            free(slot);
        }
    }

    private void replace(int slot, long capacity, boolean keepContents) {
        DType dtype = plan.slots().get(slot).dtype();
        new MemoryLimits(memory).add(dtype, capacity);
        if (!keepContents) {
            freeWhenDone(slot);
        }
        Object larger = lane.allocate(memory, dtype, capacity);
        if (keepContents) {
            lane.copy(get(slot), 0, larger, 0, dtype, capacities[slot]);
            freeWhenDone(slot);
        }
        set(slot, larger);
        capacities[slot] = capacity;
        heldBytes += bytes(slot);
    }

    /** In mid-run, work on a device may still be using the buffer. */
    private void freeWhenDone(int slot) {
        if (capacities[slot] != UNALLOCATED && !memory.isHost()) {
            lane.finish();
        }
        free(slot);
    }

    private void free(int slot) {
        if (capacities[slot] != UNALLOCATED) {
            Object buffer = get(slot);
            heldBytes -= bytes(slot);
            capacities[slot] = UNALLOCATED;
            set(slot, null);
            memory.free(buffer);
        }
    }

    private long bytes(int slot) {
        return capacities[slot] * plan.slots().get(slot).dtype().bytes();
    }

    private static int[][] uses(List<Plan.Action> actions, int slotCount) {
        IntStream.Builder[] places = new IntStream.Builder[slotCount];
        Arrays.setAll(places, slot -> IntStream.builder());
        for (int action = 0; action < actions.size(); action++) {
            List<Integer> slots = actions.get(action).slots();
            for (int position = 0; position < slots.size(); position++) {
                places[slots.get(position)].add(action).add(position);
            }
        }
        return Arrays.stream(places).map(builder -> builder.build().toArray()).toArray(int[][]::new);
    }
}
