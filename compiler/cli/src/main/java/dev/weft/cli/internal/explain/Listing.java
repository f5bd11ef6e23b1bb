package dev.weft.cli.internal.explain;

import dev.weft.cli.internal.text.JsonReport;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.cli.internal.text.Table;
import dev.weft.internal.schedule.Refusal;
import java.io.PrintWriter;

/** An explanation as a table and as JSON. */
public final class Listing {
    private static final int OPERATIONS_WIDTH = 60;

    private Listing() {}

    public static void print(Explanation explanation, PrintWriter out) {
        Table table = new Table("rllrrl").row("#", "kernel", "result", "bytes", "FLOPs", "operations");
        for (LaunchSummary launch : explanation.launches()) {
            table.row(
                    launch.number(),
                    launch.kernelName(),
                    launch.resultTypes(),
                    Quantities.scaled(launch.cost().bytes(), "B"),
                    Quantities.scaled(launch.cost().flops(), "").strip(),
                    launch.nesting().prefix() + launch.operationsWithin(OPERATIONS_WIDTH));
        }
        table.print(out);
        out.println();
        out.println(explanation.summary());
    }

    public static JsonReport json(Explanation explanation) {
        return new JsonReport()
                .with("device", explanation.device().toString())
                .with("dimensions", explanation.dimensions())
                .with("distinct_kernels", explanation.sources().size())
                .with("bytes", explanation.cost().bytes())
                .with("flops", explanation.cost().flops())
                .with(
                        "kernels",
                        explanation.launches().stream().map(Listing::json).toList());
    }

    private static JsonReport json(LaunchSummary launch) {
        return new JsonReport()
                .with("launch", launch.number())
                .with("name", launch.kernelName())
                .with("kind", launch.shape())
                .with("source_file", launch.source().fileName())
                .with("operations", launch.operationNames())
                .with("within", launch.nesting().bodies())
                .with("after", launch.producers())
                .with("reads", launch.reads().stream().map(Listing::json).toList())
                .with("writes", launch.writes().stream().map(Listing::json).toList())
                .with("bytes", launch.cost().bytes())
                .with("flops", launch.cost().flops());
    }

    private static JsonReport json(LaunchSummary.Operand operand) {
        JsonReport json = JsonReport.ofTensor(operand.name(), operand.type()).with("role", operand.roleName());
        if (operand.scheme() != null) {
            json.with("format", operand.scheme().name());
        }
        Refusal refusal = operand.refusal();
        return refusal == null ? json : json.with("not_fused_because", refusal.reason());
    }
}
