package dev.weft.cli.internal;

import dev.weft.Device;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What all commands share: the device options, stdout for results and stderr for the rest. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private DeviceOptions deviceOptions = new DeviceOptions();

    /** Does the work and returns the exit code. */
    abstract int run(Device device, PrintWriter out) throws IOException;

    @Override
    public final Integer call() throws IOException {
        return run(deviceOptions.device(), commandLine().getOut());
    }

    final void notice(String message) {
        err().println("weft: " + message);
    }

    final PrintWriter err() {
        return commandLine().getErr();
    }

    private CommandLine commandLine() {
        return Objects.requireNonNull(spec).commandLine();
    }
}
