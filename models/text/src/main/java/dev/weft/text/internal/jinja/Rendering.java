package dev.weft.text.internal.jinja;

import dev.weft.error.BadRequestException;
import dev.weft.text.internal.jinja.TemplateValues.BuiltIn;
import dev.weft.text.internal.jinja.TemplateValues.Closure;
import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.Namespace;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** One run of a template, and the global functions that it may call. */
final class Rendering {
    static final Set<String> FUNCTIONS = Set.of("range", "namespace", "dict", "raise_exception", "strftime_now");

    /** The limit of Jinja's sandbox. */
    private static final int MAX_RANGE = 100_000;

    final Allowance allowance = new Allowance();

    /** The line of the latest statement, for messages. */
    int line;

    private final Supplier<LocalDateTime> clock;

    Rendering(Supplier<LocalDateTime> clock) {
        this.clock = clock;
    }

    Object call(Object function, CallArguments arguments) {
        if (function instanceof Closure closure) {
            return closure.macro().call(closure.scope(), arguments);
        }
        BuiltIn builtIn = TemplateValues.as(BuiltIn.class, function, "a function");
        String name = builtIn.name();
        return arguments.finish(
                name,
                builtIn.receiver() == None.NONE
                        ? callGlobal(name, arguments)
                        : TemplateMembers.call(builtIn.receiver(), name, arguments, allowance));
    }

    private Object callGlobal(String name, CallArguments arguments) {
        return switch (name) {
            case "range" -> range(arguments);
            case "namespace" -> new Namespace(entries(arguments));
            case "dict" -> new Dictionary(entries(arguments));
            case "strftime_now" ->
                TextFormatting.date(TemplateValues.text(arguments.required(0, "format")), clock.get(), allowance);
            default ->
                throw new BadRequestException("the chat template refuses the conversation: "
                        + ValuePrinter.str(arguments.required(0, "message"), allowance));
        };
    }

    private ValueList range(CallArguments arguments) {
        boolean hasStart = arguments.has(1, "stop");
        long start = hasStart ? TemplateValues.whole(arguments.required(0, "start")) : 0;
        long stop = TemplateValues.whole(arguments.required(hasStart ? 1 : 0, "stop"));
        long step = TemplateValues.whole(arguments.get(2, "step", 1L));
        List<Object> numbers = new ArrayList<>();
        for (long number = start; step > 0 ? number < stop : number > stop; number += step) {
            allowance.spend(Allowance.OBJECT / 2);
            numbers.add(number);
            if (numbers.size() > MAX_RANGE) {
                throw new TemplateFault("a range has more than " + MAX_RANGE + " numbers");
            }
        }
        return ValueList.of(numbers);
    }

    private Map<Object, Object> entries(CallArguments arguments) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        if (!arguments.positional().isEmpty()) {
            Object given = arguments.required(0, "entries");
            for (Object pair : given instanceof Dictionary
                    ? TemplateMembers.pairs(given, allowance)
                    : TemplateValues.items(given, allowance)) {
                entries.put(
                        TemplateValues.key(TemplateMembers.item(pair, 0L, allowance)),
                        TemplateMembers.item(pair, 1L, allowance));
            }
        }
        arguments.named().forEach((key, value) -> entries.put(TracedText.trusted(key), value));
        allowance.spend(2L * Allowance.OBJECT * (1 + entries.size()));
        return entries;
    }
}
