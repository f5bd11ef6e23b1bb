package dev.weft.samples.internal;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The options that choose a device, for a command to take as a picocli mixin. */
public final class DeviceChoice {
    @Option(
            names = "--device",
            paramLabel = "cpu|cuda",
            showDefaultValue = Visibility.NEVER,
            description = "Where to run; cuda:1 is the second GPU. Default: cpu.")
    private String name = "cpu";

    @Option(names = "--threads", paramLabel = "N", description = "The most CPU threads to use. Default: all cores.")
    private @Nullable Integer threads;

    @Option(names = "--check-finite", description = "Name the first operation that gives a NaN or an infinity.")
    private boolean checkFinite;

    /** Returns the device that the options name. */
    public Device device() {
        return checkFinite ? hardware().checkFinite() : hardware();
    }

    private Device hardware() {
        if (name.equals("cpu")) {
            return threads == null ? Device.cpu() : Device.cpu().threads(threads);
        }
        if (!name.matches("cuda(:\\d{1,4})?")) {
            throw new InvalidInputException("unknown device '" + name + "'. Use cpu, cuda or cuda:N.");
        }
        return Device.cuda(name.equals("cuda") ? 0 : Integer.parseInt(name.substring("cuda:".length())));
    }
}
