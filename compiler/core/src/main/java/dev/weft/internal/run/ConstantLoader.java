package dev.weft.internal.run;

import dev.weft.array.DType;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.MemoryLimits;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.plan.Derivation;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Brings a plan's constants to a device, computing and uploading only what no other program has there already. */
final class ConstantLoader {
    /** The results of a derivation on the host, where they are constants like any other and may be packed in turn. */
    private record HostResults(List<ConstantData> constants) implements ConstantData.Variant {
        @Override
        public long heapBytes() {
            return 0;
        }
    }

    private final Plan plan;
    private final Backend backend;
    private final Memory memory;

    /** By slot, the constants whose elements are on the host. */
    private final Map<Integer, ConstantData> onHost;

    /** The slots that a run copies, or hands to a body. */
    private final BitSet copied = new BitSet();

    private final @Nullable Object[] buffers;
    private final List<ConstantData.Variant> shares;
    private long computedBytes;

    /**
     * Prepares to load the graph's constants, given by slot.
     *
     * @param shares receives all that the program must hold on to, so that other programs find it
     */
    ConstantLoader(Plan plan, Map<Integer, ConstantData> given, Backend backend, List<ConstantData.Variant> shares) {
        this.plan = plan;
        this.backend = backend;
        this.memory = backend.memory();
        this.onHost = new HashMap<>(given);
        this.buffers = new Object[plan.slots().size()];
        this.shares = shares;
        plan.actions().stream()
                .filter(action -> !(action instanceof Plan.Launch))
                .forEach(copy -> copy.slots().forEach(copied::set));
    }

    /** Obtains the results of the work that the plan does once. */
    void derive() {
        requireFit();
        for (Derivation derivation : Derivation.of(plan, onHost)) {
            List<Integer> slots = derivation.results();
            if (memory.isHost()) {
                HostResults results = share(derivation, HostResults.class, any -> true, () -> hostResults(derivation));
                IntStream.range(0, slots.size()).forEach(i -> onHost.put(slots.get(i), results.constants.get(i)));
            } else {
                SharedBuffers results = share(
                        derivation,
                        SharedBuffers.class,
                        SharedBuffers::claim,
                        () -> new SharedBuffers(memory, compute(derivation)));
                IntStream.range(0, slots.size()).forEach(i -> buffers[slots.get(i)] = results.get(i));
            }
        }
    }

    /** Returns the size of the results that no other program had. */
    long computedBytes() {
        return computedBytes;
    }

    /** Returns the size of the {@link #buffers}, if they are in a device's own memory. */
    long deviceBytes() {
        return memory.isHost()
                ? 0
                : IntStream.range(0, buffers.length)
                        .filter(slot -> buffers[slot] != null)
                        .mapToLong(slot -> storedCount(slot)
                                * plan.slots().get(slot).dtype().bytes())
                        .sum();
    }

    Collection<ConstantData> onHost() {
        return onHost.values();
    }

    StepRequest request(Plan.Launch launch) {
        Map<Integer, ConstantData> known = new HashMap<>();
        for (int i = 0; i < launch.slots().size(); i++) {
            int slot = launch.slots().get(i);
            ConstantData constant = onHost.get(slot);
            if (constant != null && (memory.isHost() || !copied.get(slot))) {
                known.put(i, constant);
            }
        }
        return new StepRequest(launch.kernel(), Map.copyOf(known));
    }

    /** Returns a buffer for each constant slot that a run reads, given the steps of the plan's launches. */
    @Nullable
    Object[] buffers(List<PreparedStep> steps) {
        List<Integer> slots = slotsRead(steps).stream().boxed().toList();
        List<ConstantData> constants = slots.stream()
                .map(slot -> Objects.requireNonNull(onHost.get(slot)))
                .toList();
        List<Object> placed = memory.isHost()
                ? backend.hostBuffers(constants)
                : slots.stream().map(this::sharedUpload).toList();
        IntStream.range(0, slots.size()).forEach(i -> buffers[slots.get(i)] = placed.get(i));
        return buffers;
    }

    private BitSet slotsRead(List<PreparedStep> steps) {
        BitSet read = new BitSet();
        Iterator<PreparedStep> next = steps.iterator();
        for (Plan.Action action : plan.actions()) {
            PreparedStep step = action instanceof Plan.Launch ? next.next() : null;
            for (int i = 0; i < action.slots().size(); i++) {
                int slot = action.slots().get(i);
                if (onHost.containsKey(slot) && (step == null || step.readsConstant(i))) {
                    read.set(slot);
                }
            }
        }
        plan.checkedSlots().stream().filter(onHost::containsKey).forEach(read::set);
        return read;
    }

    private void requireFit() {
        MemoryLimits limits = new MemoryLimits(memory);
        for (int i = 0; i < buffers.length; i++) {
            if (plan.slots().get(i).role() == Plan.Role.CONSTANT && !(memory.isHost() && onHost.containsKey(i))) {
                limits.add(plan.slots().get(i).dtype(), storedCount(i));
            }
        }
        limits.requireFit();
    }

    private <V extends ConstantData.Variant> V share(
            Derivation derivation, Class<V> type, Predicate<V> claim, Supplier<V> maker) {
        V results = derivation
                .owner()
                .map(owner -> owner.share(List.of(memory, derivation.recipe()), type, claim, maker))
                .orElseGet(maker);
        shares.add(results);
        return results;
    }

    /** Returns what a device holds in place of a constant's elements. Only launches can read that. */
    private @Nullable PackedBlocks packed(int slot) {
        ConstantData constant = onHost.get(slot);
        return constant == null || copied.get(slot) ? null : constant.blocks();
    }

    /** Returns the length of a constant's buffer on a device. A packed word is as wide as an element. */
    private long storedCount(int slot) {
        PackedBlocks blocks = packed(slot);
        return blocks == null ? count(slot) : blocks.layout().ints();
    }

    private Object sharedUpload(int slot) {
        ConstantData constant = Objects.requireNonNull(onHost.get(slot));
        PackedBlocks blocks = packed(slot);
        SharedBuffers copy = constant.share(
                List.of(memory, blocks != null),
                SharedBuffers.class,
                SharedBuffers::claim,
                () -> new SharedBuffers(
                        memory,
                        List.of(upload(blocks == null ? constant : new ConstantData(DType.I32, blocks.copyWords())))));
        shares.add(copy);
        return copy.get(0);
    }

    private Object upload(ConstantData constant) {
        Object array = constant.read();
        Object buffer = memory.allocate(constant.dtype(), constant.length());
        try {
            memory.upload(array, buffer);
        } catch (RuntimeException | Error e) {
            memory.free(buffer);
            throw e;
        }
        return buffer;
    }

    private HostResults hostResults(Derivation derivation) {
        Iterator<Object> arrays = compute(derivation).iterator();
        List<ConstantData> constants = new ArrayList<>();
        for (int slot : derivation.results()) {
            constants.add(new ConstantData(plan.slots().get(slot).dtype(), arrays.next()));
        }
        return new HostResults(constants);
    }

    /** Runs a derivation, and frees all its buffers but the results. */
    private List<Object> compute(Derivation derivation) {
        Map<Integer, Object> filled = new HashMap<>();
        try {
            derivation
                    .sources()
                    .forEach((slot, source) -> filled.put(slot, memory.isHost() ? source.read() : upload(source)));
            launchAll(derivation.launches(), filled);
            List<Object> results = new ArrayList<>();
            for (int slot : derivation.results()) {
                computedBytes += count(slot) * plan.slots().get(slot).dtype().bytes();
                results.add(Objects.requireNonNull(filled.remove(slot)));
            }
            return results;
        } finally {
            filled.values().forEach(memory::free);
        }
    }

    private void launchAll(List<Plan.Launch> launches, Map<Integer, Object> filled) {
        List<PreparedStep> steps = backend.prepare(launches.stream()
                .map(launch -> new StepRequest(launch.kernel(), Map.of()))
                .toList());
        try (Lane lane = backend.openLane()) {
            for (int i = 0; i < steps.size(); i++) {
                long[] sizes = launches.get(i).arguments().stream()
                        .mapToLong(Size::constant)
                        .toArray();
                Object[] arguments = launches.get(i).slots().stream()
                        .map(slot -> filled.computeIfAbsent(slot, this::allocate))
                        .toArray();
                steps.get(i).bind(sizes).launch(lane, arguments);
            }
            lane.finish();
        } finally {
            steps.forEach(PreparedStep::close);
        }
    }

    private Object allocate(int slot) {
        return memory.allocate(plan.slots().get(slot).dtype(), count(slot));
    }

    private long count(int slot) {
        return plan.slots().get(slot).counts().get(0).constant();
    }
}
