package dev.weft.internal.plan;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ControlTypes;
import dev.weft.internal.graph.IrGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Says whose buffers a graph's inputs and outputs are.
 *
 * @param carriedSizes for a loop's body, the sizes that change from round to round
 */
record Boundary(List<Plan.Role> inputs, List<Plan.Role> outputs, List<String> carriedSizes) {
    /** The caller's arrays for the outputs cannot be made until their shapes are known, so a run may need its own meanwhile. */
    static Boundary ofProgram(Signature signature) {
        boolean late = signature.hasOutputsSizedByData();
        return new Boundary(
                Collections.nCopies(signature.inputs().size(), Plan.Role.INPUT),
                Collections.nCopies(signature.outputs().size(), late ? Plan.Role.SCRATCH : Plan.Role.OUTPUT),
                List.of());
    }

    /** A branch writes each result in its place if the size is known ahead. A loop's body has buffers for all that changes. */
    static Boundary ofBody(Control op, IrGraph body) {
        List<Plan.Role> inputs =
                new ArrayList<>(Collections.nCopies(body.inputs().size(), Plan.Role.BORROWED));
        if (op instanceof Control.While loop) {
            Collections.fill(inputs.subList(0, loop.carried() + loop.sliced()), Plan.Role.SCRATCH);
            return new Boundary(
                    inputs,
                    Collections.nCopies(op.types().size(), Plan.Role.SCRATCH),
                    List.copyOf(ControlTypes.carriedSizes(loop, loop.types()).keySet()));
        }
        return new Boundary(
                inputs,
                Lists.map(op.types(), type -> type.mentionsAny(op.sizes()) ? Plan.Role.SCRATCH : Plan.Role.BORROWED),
                List.of());
    }

    /** Tells whether the inputs are a caller's arrays, which the host can read with no kernel. */
    boolean hasInputsOnHost() {
        return inputs.contains(Plan.Role.INPUT);
    }
}
