package dev.weft.cli.internal;

import picocli.CommandLine.Model.CommandSpec;
import org.jspecify.annotations.Nullable;
import dev.weft.samples.DeviceOptions;
import java.util.Objects;
import picocli.CommandLine.Spec;
import dev.weft.Device;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import java.io.PrintWriter;
import picocli.CommandLine.Mixin;
import java.io.IOException;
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
        commandLine().getErr().println("weft: " + message);
    }

    private CommandLine commandLine() {
        return Objects.requireNonNull(spec).commandLine();
    }
}
