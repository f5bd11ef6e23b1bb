package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a command runs. */
final class DeviceOptions {
    private static final Pattern GPU = Pattern.compile("cuda(?::(\\d{1,4}))?");

    @Option(
            names = "--device",
            paramLabel = "cpu|cuda",
            description = "Where to run; cuda:1 is the second GPU. Default: cpu.")
    private String name = "cpu";

    @Option(names = "--threads", paramLabel = "N", description = "The most CPU threads to use. Default: all cores.")
    private @Nullable Integer threads;

    @Option(
            names = "--check-finite",
            description = "Fail at the first operation that gives a NaN or an infinity, and name it. Slower.")
    private boolean checkFinite;

    Device device() {
        return checkFinite ? hardware().checkFinite() : hardware();
    }

    private Device hardware() {
        Matcher gpu = GPU.matcher(name);
        if (gpu.matches()) {
            return Device.cuda(Integer.parseInt(Objects.requireNonNullElse(gpu.group(1), "0")));
        }
        if (!name.equals("cpu")) {
            throw new InvalidInputException("unknown device '" + name + "'. Use cpu, cuda or cuda:N.");
        }
        return threads == null ? Device.cpu() : Device.cpu().threads(threads);
    }
}
