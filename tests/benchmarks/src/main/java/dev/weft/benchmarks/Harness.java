package dev.weft.benchmarks;

import dev.weft.benchmarks.report.Regression;
import dev.weft.benchmarks.report.Report;
import dev.weft.benchmarks.report.Results;
import dev.weft.benchmarks.report.Scores;
import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.FileProblem;
import dev.weft.benchmarks.work.ForestRows;
import dev.weft.benchmarks.work.ModelFiles;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import dev.weft.benchmarks.work.TextProblem;
import dev.weft.benchmarks.worker.BenchmarkWorker;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code tests/benchmarks/run}. */
@Command(
        name = "tests/benchmarks/run",
        mixinStandardHelpOptions = true,
        description = "Times Weft beside ONNX Runtime and PyTorch, and updates the README and docs/performance.md.")
public final class Harness implements Callable<Integer> {
    private static final int ROUNDS = 5;
    private static final int QUICK_ROUNDS = 3;
    private static final int BASELINE_ROUNDS = 15;
    private static final int QUICK_TURN_MILLIS = 100;
    private static final int TURN_MILLIS = 150;

    private enum Peer {
        ORT,
        EAGER,
        COMPILE,
        LIBRARY,
        LLEAVES,
        NONE
    }

    @Parameters(paramLabel = "ROW|GROUP", description = "What to measure; also warm or cold. Default: everything.")
    private List<String> selection = new ArrayList<>();

    @Option(names = "--list", description = "Print the groups and their rows.")
    private boolean list;

    @Option(names = "--report", description = "Measure nothing; write the pages from the recorded results.")
    private boolean reportOnly;

    @Option(names = "--quick", description = "One JDK and a few short rounds. Records nothing.")
    private boolean quick;

    @Option(
            names = "--baseline",
            paramLabel = "DIR",
            description = "Race the warm rows against a built checkout in place of the peers, on one JDK and for 15"
                    + " rounds. Records nothing, and fails if a row is over 5%% slower.")
    private @Nullable Path baseline;

    @Option(names = "--python", paramLabel = "FILE", description = "A Python with PyTorch and gguf. Default: none.")
    private @Nullable Path python;

    @Option(
            names = "--peers",
            split = ",",
            paramLabel = "ort|eager|compile|library|lleaves|none",
            description = "Default: all.")
    private List<Peer> peers = List.of(Peer.values());

    @Option(names = "--jdk", split = ",", paramLabel = "N|DIR", description = "Weft's JDKs. Default: all installed.")
    private List<String> jdkNames = new ArrayList<>();

    @Option(names = "--threads", paramLabel = "N", description = "For every contestant. Default: 2.")
    private int threads = 2;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 5. 0 only compares the results.")
    private @Nullable Integer rounds;

    private final Path root = Path.of(System.getProperty("weft.root", "."));
    private final List<Contestant> contestants = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Harness())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof IOException || failure instanceof IllegalArgumentException)) {
                        throw failure;
                    }
                    command.getErr().println("benchmarks: " + failure.getMessage());
                    return failure instanceof IOException ? 1 : 2;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (threads < 1 || rounds() < 0) {
            throw new IllegalArgumentException("--threads must be at least 1, and --rounds at least 0");
        }
        if (list) {
            for (RowGroup group : RowGroup.values()) {
                List<String> ids = Rows.of(group).stream().map(BenchmarkRow::id).toList();
                System.out.println(group.id() + ": " + String.join(" ", ids));
            }
            return 0;
        }
        if (reportOnly) {
            Report.write(Results.read(resultsFile()), root);
            return 0;
        }
        List<BenchmarkRow> rows = withModels(select(selection));
        Path folder = Files.createTempDirectory("weft-benchmarks");
        // A stopped process would otherwise outlive an interrupt.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(folder)));
        return measure(rows, folder) ? 0 : 1;
    }

    /** Tells whether every row could be measured, and none is slower than the baseline. */
    private boolean measure(List<BenchmarkRow> rows, Path folder) throws IOException, InterruptedException {
        List<Jdk> jdks = jdks();
        Results results = Results.resume(resultsFile(), Hardware.describe() + "; " + threads + " threads");
        Contestant gauge = worker("the gauge", jdks.get(0), ClassPaths.ofHarness(), folder);
        Runtime.getRuntime().addShutdownHook(new Thread(gauge::close));
        if (rows.stream().anyMatch(row -> !row.group().isCold())) {
            startContestants(jdks, rows, folder);
        }
        gauge.awaitVersion();
        for (Contestant contestant : contestants) {
            results.setVersion(contestant.name, contestant.awaitVersion());
        }
        WarmRace warm =
                new WarmRace(contestants, new Gauge(gauge), folder, rounds(), quick ? QUICK_TURN_MILLIS : TURN_MILLIS);
        ColdRace cold = new ColdRace(jdks, folder, threads, rounds());
        LanguageRace language = new LanguageRace(jdks, threads, rounds());
        List<BenchmarkRow> languageRows =
                rows.stream().filter(row -> row.group() == RowGroup.LANGUAGE).toList();
        if (python != null && !languageRows.isEmpty()) {
            results.setVersion(Results.LLAMA_CPP, LanguageRace.prepare(python, root, languageRows));
        }
        boolean passed = true;
        boolean compared = baseline == null || rounds() == 0;
        for (BenchmarkRow row : rows) {
            long start = System.nanoTime();
            try {
                Scores scores = row.group() == RowGroup.LANGUAGE
                        ? language.measure(row)
                        : row.group().isCold() ? cold.measure(row) : warm.measure(row);
                results.put(row.id(), scores);
                List<Regression> regressions = baseline == null ? List.of() : Regression.of(scores);
                passed &= regressions.stream().noneMatch(Regression::isTooSlow);
                compared |= regressions.stream()
                        .anyMatch(regression -> !regression.ratios().isEmpty());
                String figures = baseline == null ? Report.line(row, results) : row.id() + " " + regressions;
                System.out.printf(
                        Locale.ROOT, "%s  (took %.0f s)%n", figures, (double) (System.nanoTime() - start) / 1e9);
            } catch (RowFailure e) {
                results.remove(row.id());
                System.out.println(row.id() + ": " + e.getMessage());
                passed = false;
            }
            if (!quick && baseline == null && rounds() > 0) {
                results.write(resultsFile());
                Report.write(results, root);
            }
        }
        if (!compared) {
            throw new IOException("the baseline could run none of these rows, so nothing was compared");
        }
        return passed;
    }

    private List<BenchmarkRow> select(List<String> names) {
        for (String name : names) {
            if (Rows.all().stream().noneMatch(row -> isNamed(row, name))) {
                throw new IllegalArgumentException("no row or group is called '" + name + "'. See --list.");
            }
        }
        return Rows.all().stream()
                .filter(row -> names.isEmpty() || names.stream().anyMatch(name -> isNamed(row, name)))
                .filter(row -> baseline == null || (!row.group().isCold() && !Rows.isLimit(row)))
                .toList();
    }

    private static boolean isNamed(BenchmarkRow row, String name) {
        return List.of(row.id(), row.group().id(), row.group().isCold() ? "cold" : "warm")
                .contains(name);
    }

    /** Puts the rows' models in the cache, and leaves out the rows whose model cannot be had. */
    private List<BenchmarkRow> withModels(List<BenchmarkRow> rows) throws IOException, InterruptedException {
        ModelFiles.provide();
        List<BenchmarkRow> possible = new ArrayList<>(rows);
        List<String> missing = new ArrayList<>();
        for (BenchmarkRow row : rows) {
            if (row.group() == RowGroup.LANGUAGE && python == null) {
                System.out.println(row.id() + ": skipped, as fetching llama.cpp and writing its model need --python");
                possible.remove(row);
            } else if (TextProblem.isOf(row) && !Files.exists(TextProblem.TEXTS)) {
                if (python == null) {
                    System.out.println(row.id() + ": skipped, as fetching its texts and its model needs --python");
                    possible.remove(row);
                } else {
                    new PyTorch(python, root, threads).provideTexts();
                }
            } else if (row.group() == RowGroup.FINE_TUNING) {
                if (!hasPretrainedModel(row)) {
                    possible.remove(row);
                }
            } else if (row.group().isOfForests()) {
                if (!provideForest(row)) {
                    possible.remove(row);
                }
            } else if (row.group().isImported()
                    && row.problem().get() instanceof FileProblem model
                    && !Files.exists(model.file())) {
                missing.add(model.name());
                if (python == null) {
                    System.out.println(row.id() + ": skipped, as exporting its model needs --python");
                    possible.remove(row);
                }
            }
        }
        if (python != null && !missing.isEmpty()) {
            new PyTorch(python, root, threads).export(missing);
        }
        return possible;
    }

    private static boolean hasPretrainedModel(BenchmarkRow row) {
        try {
            return row.problem().get() != null;
        } catch (InvalidInputException e) {
            System.out.println(row.id() + ": skipped, as " + e.getMessage());
            return false;
        }
    }

    private boolean provideForest(BenchmarkRow row) throws IOException, InterruptedException {
        if (ForestRows.isProvided(row)) {
            return true;
        }
        if (python == null) {
            System.out.println(row.id() + ": skipped, as training its model needs --python");
            return false;
        }
        new PyTorch(python, root, threads).trainForest(ForestRows.modelOf(row));
        return true;
    }

    private List<Jdk> jdks() throws IOException {
        if (jdkNames.isEmpty()) {
            return quick || baseline != null ? List.of(Jdk.current()) : Jdk.installed();
        }
        List<Jdk> jdks = new ArrayList<>();
        for (String name : jdkNames) {
            jdks.add(Jdk.find(name));
        }
        return jdks;
    }

    private void startContestants(List<Jdk> jdks, List<BenchmarkRow> rows, Path folder) throws IOException {
        for (Jdk jdk : jdks) {
            contestants.add(worker(jdk.contestant(), jdk, ClassPaths.ofHarness(), folder));
        }
        if (baseline != null) {
            for (Jdk jdk : jdks) {
                String name = Results.baselineOf(jdk.contestant());
                contestants.add(worker(name, jdk, ClassPaths.ofCheckout(baseline), folder));
            }
            return;
        }
        if (peers.contains(Peer.ORT)) {
            List<String> flags = List.of("--enable-native-access=ALL-UNNAMED");
            ProcessBuilder command = Jdk.current()
                    .java(flags, ClassPaths.ofHarness(), BenchmarkWorker.class, List.of("ort", threads, folder));
            contestants.add(new Contestant(Results.ONNX_RUNTIME, command));
        }
        if (python != null) {
            startPythonPeers(new PyTorch(python, root, threads), rows, folder);
        }
    }

    private void startPythonPeers(PyTorch scripts, List<BenchmarkRow> rows, Path folder) throws IOException {
        if (!rows.stream().allMatch(row -> row.group().isOfForests())) {
            startPeer(Peer.EAGER, Results.EAGER, scripts.worker("eager", folder));
            startPeer(Peer.COMPILE, Results.COMPILED, scripts.worker("compile", folder));
        }
        if (rows.stream().anyMatch(row -> row.group() == RowGroup.FOREST)) {
            startPeer(Peer.LIBRARY, Results.LIBRARY, scripts.forestWorker("library", folder));
            startPeer(Peer.LLEAVES, Results.LLEAVES, scripts.forestWorker("lleaves", folder));
        }
    }

    private void startPeer(Peer peer, String name, ProcessBuilder command) throws IOException {
        if (peers.contains(peer)) {
            contestants.add(new Contestant(name, command));
        }
    }

    private Contestant worker(String name, Jdk jdk, String classPath, Path folder) throws IOException {
        return new Contestant(
                name,
                jdk.java(Jdk.weftFlags(true), classPath, BenchmarkWorker.class, List.of("weft", threads, folder)));
    }

    private int rounds() {
        if (rounds != null) {
            return rounds;
        }
        return quick ? QUICK_ROUNDS : baseline == null ? ROUNDS : BASELINE_ROUNDS;
    }

    private Path resultsFile() {
        return root.resolve("tests/benchmarks/results.csv");
    }

    private void cleanUp(Path folder) {
        List.copyOf(contestants).forEach(Contestant::close);
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
            Files.delete(folder);
        } catch (IOException e) {
            System.err.println("benchmarks: " + folder + " is left behind: " + e);
        }
    }
}
