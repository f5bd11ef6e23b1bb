package dev.weft.cli.internal;

import dev.weft.samples.internal.Sample;
import java.util.ServiceLoader;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Has no work of its own: each {@link Sample} on the class path is one of its subcommands. */
@Command(
        name = "sample",
        description = "Run one of the sample programs.",
        synopsisSubcommandLabel = "NAME [ARGS]",
        commandListHeading = "Samples:%n")
final class SampleCommand {
    static void addSamples(CommandLine command) {
        ServiceLoader.load(Sample.class).forEach(command::addSubcommand);
    }
}
