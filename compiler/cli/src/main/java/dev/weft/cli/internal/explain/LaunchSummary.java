package dev.weft.cli.internal.explain;

import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.schedule.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a kernel, described for people.
 *
 * @param number its place in a run, from 1
 * @param operations what it fuses, operands first
 * @param producers the numbers of the launches whose results it reads
 * @param cost of launching it once
 */
record LaunchSummary(
        int number,
        Kernel kernel,
        KernelSource source,
        List<FusedOperation> operations,
        List<Operand> reads,
        List<Operand> writes,
        Set<Integer> producers,
        Cost cost,
        Nesting nesting) {
    enum Role {
        INPUT,
        OUTPUT,
        WEIGHT,
        STATE,
        TEMPORARY
    }

    /**
     * A buffer that a launch reads or writes.
     *
     * @param producer the number of the first launch that writes it, or 0
     * @param refusal why its value is in memory and not fused into its users, if it could have been
     * @param scheme that of a block-quantised weight
     */
    record Operand(
            Role role,
            String name,
            TensorType type,
            int producer,
            @Nullable Refusal refusal,
            @Nullable BlockScheme scheme) {
        Operand(Role role, String name, TensorType type, int producer, @Nullable Refusal refusal) {
            this(role, name, type, producer, refusal, null);
        }

        /** Returns the type, and how it is stored if that is in blocks. */
        String storedType() {
            return scheme == null ? type.toString() : type + " as " + scheme.name();
        }

        String roleName() {
            return role.name().toLowerCase(Locale.ROOT);
        }
    }

    static Cost totalCost(List<LaunchSummary> launches) {
        return launches.stream()
                .map(launch -> launch.cost.times(launch.nesting.rounds()))
                .reduce(Cost.NONE, Cost::plus);
    }

    String kernelName() {
        return source.fileName().substring(0, source.fileName().lastIndexOf('.'));
    }

    String shape() {
        return kernel.shape().name().toLowerCase(Locale.ROOT);
    }

    /** Returns the kernel's shape, or the better-known name of what it does where windows slide. */
    String heading() {
        boolean slides = operationNames().contains(Kind.WINDOW.toString());
        if (slides && kernel.shape() == Kernel.Shape.CONTRACTION) {
            return "#" + number + " convolution";
        }
        return "#" + number + " " + shape();
    }

    List<String> operationNames() {
        return operations.stream().map(FusedOperation::name).toList();
    }

    String resultTypes() {
        return writes.stream().map(write -> write.type().toString()).distinct().collect(Collectors.joining(" "));
    }

    /** Returns the operations on one line, shortened to about the given width. */
    String operationsWithin(int width) {
        String all = FusedOperation.joinRuns(operations).stream()
                .map(FusedOperation::name)
                .collect(Collectors.joining(" "));
        int end = all.lastIndexOf(' ', width - 12);
        return all.length() <= width || end < 0 ? all : all.substring(0, end) + " ... (" + operations.size() + ")";
    }
}
