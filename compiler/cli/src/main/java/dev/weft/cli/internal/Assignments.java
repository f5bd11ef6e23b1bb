package dev.weft.cli.internal;

import dev.weft.error.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Takes the values of an option of the form NAME=VALUE, which may be repeated or be followed by several. */
final class Assignments implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // Stack is picocli's choice.
    public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
        if (args.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "expected " + option.paramLabel() + " after the last option");
        }
        List<String> values = option.getValue();
        do {
            values.add(args.pop());
        } while (!args.isEmpty() && isAssignment(args.peek()));
    }

    /** Splits each at the = that ends a known name, as both names and paths may hold one; failing that, at the first. */
    static Map<String, String> parse(String option, List<String> assignments, Set<String> knownNames) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String text : assignments) {
            int end = knownNames.stream()
                    .filter(name -> text.startsWith(name + "="))
                    .mapToInt(String::length)
                    .max()
                    .orElse(text.indexOf('='));
            if (end < 0 || end == text.length() - 1) {
                String names = knownNames.isEmpty() ? "" : " The names are " + knownNames + ".";
                throw new InvalidInputException(option + " takes NAME=VALUE, not '" + text + "'." + names);
            }
            if (values.put(text.substring(0, end), text.substring(end + 1)) != null) {
                throw new InvalidInputException(option + ": '" + text.substring(0, end) + "' is given twice");
            }
        }
        return values;
    }

    private static boolean isAssignment(String arg) {
        return arg.contains("=") && !arg.startsWith("-") && !GraphFile.hasGraphExtension(arg);
    }
}
