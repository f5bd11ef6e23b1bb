package dev.weft.internal.run;

import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.plan.Decision;
import dev.weft.internal.plan.Stage;
import java.util.List;

/** Runs one of two bodies. It reads the operands where they are, and writes there too those results whose sizes are known. */
final class BranchStep implements BoundStep {
    private final Decision.Branch branch;
    private final BufferTable outer;
    private final List<Frame> bodies;
    private final List<RunSizes.Update> resultSizes;
    private final Runnable bindRest;
    private final RunContext context;

    BranchStep(Decision.Branch branch, BufferTable outer, List<Frame> bodies, Runnable bindRest, RunContext context) {
        this.branch = branch;
        this.outer = outer;
        this.bodies = bodies;
        this.resultSizes = Lists.map(branch.arms(), arm -> context.sizes.update(arm.sizes()));
        this.bindRest = bindRest;
        this.context = context;
    }

    @Override
    public void launch(Lane lane, Object[] buffers) {
        int arm = context.isTrue(outer.get(branch.condition())) ? 0 : 1;
        Frame body = bodies.get(arm);
        int inputs = branch.operands().size();
        List<Decision.Port> results = branch.results();
        for (int i = 0; i < inputs + results.size(); i++) {
            if (!body.table.owns(i)) {
                Decision.Port port = i < inputs ? branch.operands().get(i) : results.get(i - inputs);
                body.table.set(i, outer.get(port.slot()));
            }
        }
        body.bind(Stage.START);
        body.run();
        resultSizes.get(arm).apply();
        bindRest.run();
        for (int i = 0; i < results.size(); i++) {
            if (body.table.owns(inputs + i)) {
                Decision.Port result = results.get(i);
                long count = result.count().evaluate(context.sizes);
                lane.copy(body.table.get(inputs + i), 0, outer.get(result.slot()), 0, result.dtype(), count);
            }
        }
    }
}
