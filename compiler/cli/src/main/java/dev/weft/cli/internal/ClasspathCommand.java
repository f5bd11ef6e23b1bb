package dev.weft.cli.internal;

import dev.weft.Device;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "classpath", description = "Print Weft's class path, for javac -cp and java -cp.")
final class ClasspathCommand extends Subcommand {
    @Override
    int run(Device device, PrintWriter out) {
        out.println(System.getProperty("java.class.path"));
        return ExitCode.OK;
    }
}
