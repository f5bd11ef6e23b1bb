package dev.weft.internal.run;

import dev.weft.error.BadRequestException;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import java.util.List;

/** Reads sizes from its buffer, and binds what has waited for them. */
final class ReadStep implements BoundStep {
    private final List<String> names;
    private final RunSizes.Cell[] cells;
    private final long[] values;
    private final Runnable bindRest;
    private final RunContext context;

    ReadStep(List<String> names, Runnable bindRest, RunContext context) {
        this.names = names;
        this.cells = context.sizes.cells(names);
        this.values = new long[cells.length];
        this.bindRest = bindRest;
        this.context = context;
    }

    @Override
    public void launch(Lane lane, Object[] buffers) {
        context.read(buffers[0], values);
        for (int i = 0; i < values.length; i++) {
            if (values[i] < 0) {
                throw new BadRequestException(
                        "the data give " + values[i] + " for the size " + names.get(i) + ", which cannot be negative");
            }
            cells[i].value = values[i];
        }
        bindRest.run();
    }
}
