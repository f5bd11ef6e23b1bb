package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.hotspot.ConstantArena;
import dev.weft.cpu.internal.launch.ThreadPool;
import dev.weft.cpu.internal.product.NarrowWeight;
import dev.weft.cpu.internal.product.PackedOperand;
import dev.weft.cpu.internal.product.PackedWeight;
import dev.weft.cpu.internal.product.StridedMatrix;
import dev.weft.cpu.internal.product.TurnedOperand;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Packs the constant right operands of one program, or finds them packed by another.
 *
 * <p>Where the panels hold all of a weight and nothing else reads it but gathers, they replace it. Any other panels are a copy, and
 * are made only while there is room. An operand that stays unpacked is packed piecemeal by each run, with the same bits.
 * One of many rows whose transpose is packed is turned piecemeal from that.
 */
final class ConstantPacking {
    /** An operand with more elements than this for each of its constants' is mostly a broadcast. */
    private static final int LARGEST_EXPANSION = 2;

    /** The share of the heap up to which a program's weights may grow, with all the copies that any program has. */
    private static final double LASTING_SHARE = 2.0 / 3;

    /** The same for the moment in which a weight exists both plain and packed. */
    private static final double PASSING_SHARE = 0.9;

    /** Weights up to this share of the heap fit even if the collector's rounding doubles them. */
    private static final double ROOMY_SHARE = 0.25;

    /** Padding up to this share of a weight is not counted as growth. */
    private static final double FREE_PADDING = 0.125;

    /** With more rows than this, turning a weight in each run takes a small part of a product's time. */
    private static final Size FEW_ROWS = Size.of(127);

    /** Tells apart the packed operands that are filed under one constant. */
    private record Key(PackedOperand.Panels layout, Object formula, List<Object> sources) {}

    private record Demand(Key key, ContractionStep step, ConstantOperand operand, List<ConstantData> sources) {
        static @Nullable Demand of(
                ContractionStep step, ConstantOperand operand, Map<Integer, ConstantData> constants) {
            if (!constants.keySet().containsAll(step.rightSlots())) {
                return null;
            }
            List<ConstantData> sources = operand.slots().stream()
                    .map(slot -> Objects.requireNonNull(constants.get(slot)))
                    .toList();
            long available = sources.stream().mapToLong(ConstantData::length).sum();
            List<Object> identities =
                    sources.stream().map(ConstantData::identity).toList();
            Key key = new Key(operand.layout(), operand.formula(), identities);
            return operand.elements() > LARGEST_EXPANSION * available ? null : new Demand(key, step, operand, sources);
        }

        StridedMatrix matrix() {
            return Objects.requireNonNull(operand.matrix());
        }

        boolean canBeTurnedFrom(Demand other) {
            return isPlain()
                    && other.isPlain()
                    && (operand.narrow() == null) == (other.operand.narrow() == null)
                    && matrix().transposed().equals(other.matrix())
                    && !step.kernel().m().extent().isAtMost(FEW_ROWS);
        }

        private boolean isPlain() {
            Dequantisation narrow = operand.narrow();
            return operand.matrix() != null && (narrow == null || (narrow.zero() == null && narrow.scale() == null));
        }

        ConstantData owner() {
            return Collections.max(sources, Comparator.comparingLong(ConstantData::bytes));
        }
    }

    /** The operands to pack from one weight, and whether they then replace it. */
    private record Job(ConstantData weight, List<Demand> demands, boolean replaces, long newBytes) {}

    private final Map<ConstantData, Map<Key, Demand>> demandsByOwner = new LinkedHashMap<>();
    private final IdentityHashMap<ContractionStep, Optional<ConstantOperand>> operands = new IdentityHashMap<>();
    private final Set<ConstantData> readPlain = new HashSet<>();
    private final Set<ConstantData> gathered = new HashSet<>();

    /** For each weight that is gathered from and has no plain array to offer, the operand that holds it. */
    private final Map<ConstantData, Key> tables = new HashMap<>();

    /** For each operand that gets no panels of its own, its transpose. */
    private final IdentityHashMap<Demand, Demand> turnedFrom = new IdentityHashMap<>();

    private final Map<Key, ConstantData.Variant> packed = new ConcurrentHashMap<>();
    private final ConstantReader reader = new ConstantReader();
    private final long capacity;
    private long heldBytes;

    private ConstantPacking(long capacity) {
        this.capacity = capacity;
    }

    /** Returns the steps, one for each request, with what they can use packed within a heap of this capacity. */
    static List<PreparedStep> apply(
            List<StepRequest> requests,
            List<PreparedStep> steps,
            Function<Kernel, PreparedStep> compiler,
            long capacity,
            int threads) {
        ConstantPacking packing = new ConstantPacking(capacity);
        List<@Nullable Demand> demands = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            demands.add(packing.note(steps.get(i), requests.get(i)));
        }
        packing.heldBytes = requests.stream()
                .flatMap(request -> request.constants().values().stream())
                .distinct()
                .mapToLong(ConstantData::heapBytes)
                .sum();
        packing.packAll(threads);
        return IntStream.range(0, steps.size())
                .mapToObj(i -> packing.equip(requests.get(i), steps.get(i), demands.get(i), compiler))
                .toList();
    }

    private @Nullable Demand note(PreparedStep step, StepRequest request) {
        Map<Integer, ConstantData> constants = request.constants();
        Demand demand = step instanceof ContractionStep contraction && !constants.isEmpty()
                ? operands.computeIfAbsent(contraction, ContractionStep::constantRight)
                        .map(operand -> Demand.of(contraction, operand, constants))
                        .orElse(null)
                : null;
        List<Form.Load> loads = demand != null && demand.operand.matrix() != null
                ? ConstantOperand.otherLoads(demand.step.kernel())
                : ConstantOperand.loads(request.kernel().expressions());
        for (Form.Load load : loads) {
            int slot = load.buffer().slot();
            boolean feedsPanels = demand != null
                    && demand.operand.matrix() == null
                    && demand.operand.slots().contains(slot);
            if (constants.containsKey(slot)) {
                // A gather reads too little of a table for the order of its elements to matter.
                (feedsPanels || load.index().lookups().isEmpty() ? readPlain : gathered).add(constants.get(slot));
            }
        }
        if (demand != null) {
            Map<Key, Demand> others = demandsByOwner.computeIfAbsent(demand.owner(), any -> new LinkedHashMap<>());
            List<Demand> transposes = Lists.filter(List.copyOf(others.values()), demand::canBeTurnedFrom);
            if (transposes.isEmpty() || others.containsKey(demand.key)) {
                others.putIfAbsent(demand.key, demand);
            } else {
                turnedFrom.put(demand, transposes.get(0));
            }
        }
        return demand;
    }

    private void packAll(int threads) {
        List<Job> jobs = new ArrayList<>();
        demandsByOwner.forEach((weight, demands) -> admit(weight, List.copyOf(demands.values()), jobs));
        long largest = jobs.stream().mapToLong(Job::newBytes).max().orElse(0);
        double atOnce = (PASSING_SHARE * (double) capacity - (double) heldBytes) / (double) Math.max(1, largest);
        ConstantArena arena = (double) heldBytes > ROOMY_SHARE * (double) capacity
                ? ConstantArena.tight(jobs.stream().mapToLong(Job::newBytes).sum())
                : ConstantArena.roomy(jobs.stream().mapToLong(Job::newBytes));
        ThreadPool.map(jobs, (int) Math.max(1, Math.min(threads, atOnce)), job -> pack(job, arena));
    }

    /** Takes the operands that exist, and adds a job for the others if they fit. */
    private void admit(ConstantData weight, List<Demand> demands, List<Job> jobs) {
        long newBytes = 0;
        for (Demand demand : demands) {
            ConstantData.Variant known = weight.find(demand.key);
            if (known != null) {
                packed.put(demand.key, known);
            } else {
                newBytes += demand.operand.layout().bytes();
            }
        }
        boolean lookedUp = gathered.contains(weight);
        if (newBytes == 0 && !lookedUp) {
            return;
        }
        boolean replaces = !readPlain.contains(weight)
                && holdEveryElementOnce(demands, weight)
                && (!lookedUp
                        || (demands.size() == 1
                                && PanelLookups.canRedirect(demands.get(0).matrix())));
        if (replaces && lookedUp) {
            tables.put(weight, demands.get(0).key);
        }
        long growth = Math.max(0, replaces ? newBytes - weight.bytes() : newBytes);
        boolean lasts = (replaces && (double) growth <= FREE_PADDING * (double) weight.bytes())
                || (double) (heldBytes + growth) <= LASTING_SHARE * (double) capacity;
        if (newBytes > 0 && lasts && (double) (heldBytes + newBytes) <= PASSING_SHARE * (double) capacity) {
            heldBytes += growth;
            jobs.add(new Job(weight, demands, replaces, newBytes));
        }
    }

    /** That holds for the whole matrix, and also for slices of it, as when one weight has queries, keys and values. */
    private static boolean holdEveryElementOnce(List<Demand> demands, ConstantData weight) {
        if (demands.stream().mapToLong(demand -> demand.operand.elements()).sum() != weight.length()) {
            return false;
        }
        BitSet held = new BitSet(weight.length());
        demands.forEach(demand -> demand.matrix().markIn(held));
        return held.nextClearBit(0) == weight.length();
    }

    private Job pack(Job job, ConstantArena arena) {
        try {
            for (Demand demand : job.demands) {
                packed.put(
                        demand.key,
                        job.weight.share(demand.key, ConstantData.Variant.class, () -> make(demand, arena)));
            }
        } catch (InsufficientMemoryException e) {
            // The application needs more of the heap than was allowed for, and runs can do without the panels.
            return job;
        }
        if (job.replaces) {
            job.weight.replaceBy(job.demands.stream()
                    .map(demand -> (PackedWeight) Objects.requireNonNull(packed.get(demand.key)))
                    .toList());
        }
        return job;
    }

    private ConstantData.Variant make(Demand demand, ConstantArena arena) {
        ConstantOperand operand = demand.operand;
        StridedMatrix matrix = operand.matrix();
        if (matrix != null) {
            ConstantData weight = demand.owner();
            return reader.read(weight, plain -> PackedWeight.pack(operand.layout(), matrix, plain, arena));
        }
        Object[] buffers = new Object[Collections.max(operand.slots()) + 1];
        for (int i = 0; i < demand.sources.size(); i++) {
            buffers[operand.slots().get(i)] = demand.sources.get(i).read();
        }
        return demand.step.computeRight(operand.layout(), buffers);
    }

    private PreparedStep equip(
            StepRequest request, PreparedStep plain, @Nullable Demand demand, Function<Kernel, PreparedStep> compiler) {
        Map<Integer, PackedWeight> lookups = new HashMap<>();
        request.constants().forEach((slot, constant) -> {
            Key key = tables.get(constant);
            boolean read = demand == null || demand.step.otherSlots().contains(slot);
            if (key != null && read && packed.get(key) instanceof PackedWeight table) {
                lookups.put(slot, table);
            }
        });
        PreparedStep step =
                lookups.isEmpty() ? plain : compiler.apply(PanelLookups.redirect(request.kernel(), lookups));
        ConstantData.Variant right = demand == null ? null : rightOperand(demand, request);
        PreparedStep equipped = right == null ? step : ((ContractionStep) step).with(right);
        return SuppliedBuffers.of(equipped, lookups, table -> table.operand().panels());
    }

    private ConstantData.@Nullable Variant rightOperand(Demand demand, StepRequest request) {
        ConstantData.Variant held = packed.get(turnedFrom.getOrDefault(demand, demand).key);
        if (!(held instanceof PackedWeight weight)) {
            return held;
        }
        Demand transpose = turnedFrom.get(demand);
        Dequantisation widening = (transpose == null ? demand : transpose).operand.narrow();
        NarrowWeight narrow = widening == null ? null : widening.apply(weight, request.constants());
        if (transpose != null) {
            return new TurnedOperand(weight, narrow, demand.operand.layout().blockDepth());
        }
        return narrow == null ? weight : narrow;
    }
}
