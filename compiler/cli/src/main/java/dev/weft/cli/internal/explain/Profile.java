package dev.weft.cli.internal.explain;

import dev.weft.LaunchProfile;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.text.JsonReport;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.cli.internal.text.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Where a warm run's time goes: for each distinct kernel, the sum of its launches' median times. */
public final class Profile {
    private static final long DURATION_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MIN_RUNS = 3;
    private static final int MAX_RUNS = 200;
    private static final int OPERATIONS_WIDTH = 50;

    private record Entry(LaunchSummary first, long launches, long nanos, Cost cost) {
        Entry plus(Entry other) {
            return new Entry(first, launches + other.launches, nanos + other.nanos, cost.plus(other.cost));
        }

        /** A unit a nanosecond is a billion a second. */
        double billionsPerSecond(long amount) {
            return (double) amount / (double) Math.max(1, nanos);
        }
    }

    private final List<Entry> entries;

    private Profile(List<Entry> entries) {
        this.entries = entries;
    }

    /** Times a warm program, which the explanation must describe. */
    public static Profile measure(Program program, Map<String, NdArray> inputs, Explanation explanation) {
        List<List<LaunchProfile>> runs = new ArrayList<>();
        long start = System.nanoTime();
        while (runs.size() < MIN_RUNS || (runs.size() < MAX_RUNS && System.nanoTime() - start < DURATION_NANOS)) {
            runs.add(program.profile(inputs));
        }
        Map<String, Entry> byKernel = new LinkedHashMap<>();
        for (LaunchSummary launch : explanation.launches()) {
            long[] nanos = runs.stream()
                    .mapToLong(run -> run.get(launch.number() - 1).time().toNanos())
                    .sorted()
                    .toArray();
            long repeats = runs.get(0).get(launch.number() - 1).repeats();
            byKernel.merge(
                    launch.kernelName(),
                    new Entry(
                            launch,
                            repeats,
                            nanos[nanos.length / 2],
                            launch.cost().times(repeats)),
                    Entry::plus);
        }
        return new Profile(byKernel.values().stream()
                .sorted(Comparator.comparingLong(Entry::nanos).reversed())
                .toList());
    }

    public Table toTable() {
        double total =
                (double) Math.max(1, entries.stream().mapToLong(Entry::nanos).sum());
        Table table = new Table("lrrrrrl").row("kernel", "launches", "ms", "share", "GB/s", "GFLOP/s", "operations");
        for (Entry entry : entries) {
            table.row(
                    entry.first().kernelName(),
                    entry.launches(),
                    Quantities.fixed((double) entry.nanos() / 1e6, 3),
                    Quantities.fixed(100 * (double) entry.nanos() / total, 1) + "%",
                    Quantities.fixed(entry.billionsPerSecond(entry.cost().bytes()), 1),
                    Quantities.fixed(entry.billionsPerSecond(entry.cost().flops()), 1),
                    entry.first().operationsWithin(OPERATIONS_WIDTH));
        }
        return table;
    }

    public List<JsonReport> toJson() {
        return entries.stream()
                .map(entry -> new JsonReport()
                        .with("name", entry.first().kernelName())
                        .with("launches", entry.launches())
                        .with("ms", Quantities.millis(entry.nanos()))
                        .with("gb_per_s", entry.billionsPerSecond(entry.cost().bytes()))
                        .with(
                                "gflop_per_s",
                                entry.billionsPerSecond(entry.cost().flops()))
                        .with("operations", entry.first().operationNames()))
                .toList();
    }
}
