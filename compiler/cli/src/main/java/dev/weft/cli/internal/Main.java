package dev.weft.cli.internal;

import dev.weft.internal.backend.Preloading;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the {@code weft} command. */
@Command(
        name = "weft",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        usageHelpWidth = 100,
        description = "Compiles tensor graphs and runs them.",
        subcommands = {
            InfoCommand.class,
            RunCommand.class,
            BenchCommand.class,
            GenerateCommand.class,
            ChatCommand.class,
            ExplainCommand.class,
            ConvertCommand.class,
            CheckCommand.class,
            TokenizeCommand.class,
            EmbedCommand.class,
            RerankCommand.class,
            SampleCommand.class,
            ClasspathCommand.class
        })
public final class Main {
    private static final List<String> COMPILING_COMMANDS =
            List.of("run", "bench", "check", "embed", "rerank", "generate", "chat", "sample");

    @Option(names = "--stacktrace", scope = ScopeType.INHERIT, description = "Show where an error came from.")
    private boolean stacktrace;

    private Main() {}

    public static void main(String[] args) {
        if (args.length > 0 && COMPILING_COMMANDS.contains(args[0])) {
            Preloading.begin();
        }
        // Not System.out, which would swallow a failure to write, such as a full disk.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "weft: %5$s%n");
        System.exit(run(out, err, args));
    }

    /** Runs one command and returns its exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        Main main = new Main();
        CommandLine cli = new CommandLine(main);
        // Reading the samples' options takes a tenth of a second, which other commands need not wait for.
        if (List.of(args).contains("sample")) {
            SampleCommand.addSamples(Objects.requireNonNull(cli.getSubcommands().get("sample")));
        }
        cli.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((failure, given) -> FailureReporter.reportUsage(failure, err))
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> FailureReporter.report(failure, main.stacktrace, err));
        int code;
        try {
            code = cli.execute(args);
        } catch (VirtualMachineError | LinkageError | AssertionError failure) {
            code = FailureReporter.report(failure, main.stacktrace, err);
        }
        if (out.checkError()) {
            err.println("weft: could not write to standard output");
            code = ExitCode.SOFTWARE;
        }
        err.flush();
        return code;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"weft " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}
