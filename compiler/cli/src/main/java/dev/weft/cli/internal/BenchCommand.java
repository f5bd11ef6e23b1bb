package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.cli.internal.explain.Profile;
import dev.weft.cli.internal.text.JsonReport;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.cli.internal.text.Table;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = {
            "Time a graph's compiling, first runs and warm runs, or a language model's tokens.",
            "In place of GRAPH, a language model is a .gguf file, a folder, or a name in the hub's cache."
        })
final class BenchCommand extends Subcommand {
    @Mixin
    private GraphFile file = new GraphFile();

    @Mixin
    private InputOptions inputOptions = new InputOptions();

    @Mixin
    private TokenRates tokenRates = new TokenRates();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--profile", description = "Also give the time, GB/s and GFLOP/s of each kernel.")
    private boolean profile;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        if (tokenRates.appliesTo(file.path())) {
            if (profile) {
                throw new InvalidInputException("--profile is for graphs, and " + file.path() + " is a language model");
            }
            print(tokenRates.measure(file.path(), device, err()), null, out);
            return ExitCode.OK;
        }
        Map<String, Object> figures = new LinkedHashMap<>();
        long start = System.nanoTime();
        GraphSource source = file.read().source();
        figures.put("load_ms", Quantities.millis(System.nanoTime() - start));
        Inputs inputs = inputOptions.forRun(GraphOutline.of(source), this::notice);
        start = System.nanoTime();
        try (Program program = inputs.compile(source, device)) {
            figures.put("compile_ms", Quantities.millis(System.nanoTime() - start));
            EarlyRuns early = EarlyRuns.measure(program, inputs.arrays());
            List<? extends Number> first =
                    early.firstNanos().stream().map(Quantities::millis).toList();
            figures.put("first_run_ms", first.get(0));
            figures.put("next_runs_ms", first.subList(1, first.size()));
            WarmRuns warm = WarmRuns.measure(program, inputs.arrays());
            figures.put("full_speed_after_ms", Quantities.millis(early.nanosUntilNear(warm.medianNanos())));
            figures.put("median_ms", Quantities.millis(warm.medianNanos()));
            figures.put("min_ms", Quantities.millis(warm.minNanos()));
            figures.put("runs", warm.count());
            figures.put("allocated_bytes_per_run", warm.bytesPerRun());
            figures.put("interpreted_kernels", program.statistics().interpretedKernels());
            figures.put("generated_kernels", program.statistics().generatedKernels());
            print(
                    figures,
                    profile ? Profile.measure(program, inputs.arrays(), inputs.explain(source, device)) : null,
                    out);
        }
        return ExitCode.OK;
    }

    private void print(Map<String, Object> figures, @Nullable Profile kernels, PrintWriter out) {
        if (json) {
            JsonReport result = new JsonReport();
            figures.forEach(result::with);
            out.println(kernels == null ? result : result.with("kernels", kernels.toJson()));
            return;
        }
        Table table = new Table("lr");
        figures.forEach(table::row);
        table.print(out);
        if (kernels != null) {
            out.println();
            kernels.toTable().print(out);
        }
    }
}
