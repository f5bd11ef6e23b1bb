package dev.weft.internal.plan;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An action that looks at data, and decides what runs next or at which sizes. It is a {@link Control} on slots, whose bodies have
 * become plans. The first slots of such a plan are the body's inputs, and its outputs follow.
 */
public sealed interface Decision extends Plan.Action {
    /** Returns the names of the sizes that are known afterwards. */
    List<String> sizes();

    List<Plan> bodies();

    record ReadSizes(int slot, List<String> sizes) implements Decision {
        @Override
        public List<Integer> slots() {
            return List.of(slot);
        }

        @Override
        public List<Plan> bodies() {
            return List.of();
        }
    }

    /**
     * An operand or a result.
     *
     * @param count its elements; for one that is sliced or stacked, those of a row
     */
    record Port(int slot, DType dtype, Size count) {}

    /** One way of a branch, with what the sizes of the results are once it has run. */
    record Arm(Plan plan, Map<String, Size> sizes) {}

    /** The arms are the one for true and the one for false. */
    record Branch(int condition, List<Port> operands, List<Port> results, List<Arm> arms, List<String> sizes)
            implements Decision {
        @Override
        public List<Integer> slots() {
            return Lists.concat(List.of(condition), Lists.map(Lists.concat(operands, results), Port::slot));
        }

        @Override
        public List<Plan> bodies() {
            return Lists.map(arms, Arm::plan);
        }
    }

    /** What the sizes of a loop's carried values are at first and after each round, and what those of its stacked rows are. */
    record RoundSizes(Map<String, Size> first, Map<String, Size> next, Map<String, Size> rows) {}

    /** The counts of carried ports are those of the present round. The rest is as in {@link Control.While}. */
    record Repeat(
            List<Port> operands,
            List<Port> results,
            Plan body,
            int carried,
            int sliced,
            Size limit,
            @Nullable String counter,
            RoundSizes roundSizes,
            List<String> sizes)
            implements Decision {
        @Override
        public List<Integer> slots() {
            return Lists.map(Lists.concat(operands, results), Port::slot);
        }

        @Override
        public List<Plan> bodies() {
            return List.of(body);
        }
    }
}
