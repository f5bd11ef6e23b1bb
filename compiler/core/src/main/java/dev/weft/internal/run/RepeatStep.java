package dev.weft.internal.run;

import dev.weft.error.BadRequestException;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.plan.Decision;
import dev.weft.internal.plan.Stage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loop's body round after round. A carried value takes turns between two buffers, and each row of a sequence has the same buffer. So the
 * body's kernels know nothing of the round, and stay bound for as long as their sizes stay the same.
 */
final class RepeatStep implements BoundStep {
    /** A device is waited for this often, so that an interrupt finds little work queued. */
    private static final int ROUNDS_BETWEEN_WAITS = 256;

    private static final Object[] NO_BUFFERS = {};

    private final Decision.Repeat loop;
    private final Decision.Port[] operands;
    private final Decision.Port[] results;
    private final BufferTable outer;
    private final Frame body;
    private final Runnable bindRest;
    private final RunContext context;
    private final RunSizes.Update firstSizes;
    private final RunSizes.Update nextSizes;
    private final RunSizes.Update rowSizes;
    private final RunSizes.Cell[] rowCells;
    private final RunSizes.@Nullable Cell counter;

    /** While the loop runs, the buffers that its body only reads. */
    private final Object[] borrowed;

    /** For each sequence, where the body reads its row in place. Without one, the row is copied. */
    private final Lane.@Nullable Window[] windows;

    RepeatStep(Decision.Repeat loop, BufferTable outer, Frame body, Runnable bindRest, RunContext context) {
        this.loop = loop;
        this.operands = loop.operands().toArray(Decision.Port[]::new);
        this.results = loop.results().toArray(Decision.Port[]::new);
        this.outer = outer;
        this.body = body;
        this.bindRest = bindRest;
        this.context = context;
        this.firstSizes = context.sizes.update(loop.roundSizes().first());
        this.nextSizes = context.sizes.update(loop.roundSizes().next());
        this.rowSizes = context.sizes.update(loop.roundSizes().rows());
        this.rowCells = context.sizes.cells(loop.roundSizes().rows().keySet());
        this.counter = loop.counter() == null ? null : context.sizes.cell(loop.counter());
        this.borrowed = new Object[operands.length - loop.carried() - loop.sliced()];
        this.windows = new Lane.Window[loop.sliced()];
        for (int i = 0; i < windows.length; i++) {
            Lane.Window window = context.lane.newWindow();
            if (window != null) {
                windows[i] = window;
                body.table.disown(loop.carried() + i, window);
                context.windows.add(window);
            }
        }
    }

    @Override
    public void launch(Lane lane, Object[] buffers) {
        long limit = loop.limit().evaluate(context.sizes);
        firstSizes.apply();
        for (RunSizes.Cell cell : rowCells) {
            cell.value = 0;
        }
        enter(lane);
        long rounds = runRounds(lane, limit);
        if (counter != null) {
            counter.value = rounds;
        }
        bindRest.run();
        for (int i = 0; i < loop.carried(); i++) {
            lane.copy(body.table.get(i), 0, outer.get(results[i].slot()), 0, results[i].dtype(), count(results[i]));
        }
    }

    private void enter(Lane lane) {
        for (int i = 0; i < loop.carried(); i++) {
            copyIn(lane, i, 0);
        }
        for (int i = loop.carried() + loop.sliced(); i < operands.length; i++) {
            body.table.set(i, outer.get(operands[i].slot()));
        }
    }

    private long runRounds(Lane lane, long limit) {
        for (int i = 0; i < borrowed.length; i++) {
            borrowed[i] = body.table.get(loop.carried() + loop.sliced() + i);
        }
        lane.expectUnchanged(borrowed);
        try {
            long rounds = 0;
            while (rounds < limit && (counter == null || context.isTrue(body.table.get(0)))) {
                Phase.stopIfInterrupted();
                runRound(lane, rounds);
                if (++rounds % ROUNDS_BETWEEN_WAITS == 0) {
                    lane.finish();
                }
            }
            return rounds;
        } finally {
            lane.expectUnchanged(NO_BUFFERS);
            Arrays.fill(borrowed, null);
        }
    }

    private void runRound(Lane lane, long round) {
        if (round == 0 || !loop.roundSizes().next().isEmpty()) {
            // The sizes of the start are the same, but a swap may have left one of its values too small a buffer.
            body.bind(Stage.START);
            body.bind(Stage.ROUND);
        }
        for (int i = 0; i < windows.length; i++) {
            provideRow(lane, windows[i], loop.carried() + i, round);
        }
        body.run();
        if (rowSizes.apply() && round > 0) {
            throw new BadRequestException(
                    "loop: round " + round + " gives values of other shapes than the first, so they cannot be stacked."
                            + " Pad them to one shape, or concatenate them to a carried value.");
        }
        for (int i = loop.carried(); i < results.length; i++) {
            Decision.Port stack = results[i];
            long count = count(stack);
            outer.makeRoom(stack.slot(), (round + 1) * count, true, true);
            lane.copy(
                    body.table.get(operands.length + i),
                    0,
                    outer.get(stack.slot()),
                    round * count,
                    stack.dtype(),
                    count);
        }
        nextSizes.apply();
        for (int i = 0; i < loop.carried(); i++) {
            body.table.swap(i, operands.length + i);
        }
    }

    private void provideRow(Lane lane, Lane.@Nullable Window window, int input, long row) {
        if (window == null) {
            copyIn(lane, input, row);
        } else {
            long count = count(operands[input]);
            window.show(outer.get(operands[input].slot()), row * count, count);
        }
    }

    private void copyIn(Lane lane, int input, long row) {
        Decision.Port port = operands[input];
        long count = count(port);
        body.table.makeRoom(input, count, false, false);
        lane.copy(outer.get(port.slot()), row * count, body.table.get(input), 0, port.dtype(), count);
    }

    private long count(Decision.Port port) {
        return port.count().evaluate(context.sizes);
    }
}
