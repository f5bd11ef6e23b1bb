package dev.weft.text.internal.jinja;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.jinja.TemplateStatement.StatementList;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A parsed template. It is immutable, and each rendering has its own state. */
public final class JinjaTemplate {
    /** Fifty times the longest that models are published with. */
    private static final int MAX_LENGTH = 1 << 20;

    private final StatementList body;

    /** Parses a template, and refuses one that is malformed or has a tag that is not implemented. */
    public JinjaTemplate(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new InvalidInputException(
                    "the chat template has " + text.length() + " characters, and the limit is " + MAX_LENGTH);
        }
        TemplateSource source = new TemplateSource(text);
        try {
            body = new TemplateParser(source).suite();
        } catch (TemplateFault fault) {
            throw refusal(fault, source.line());
        }
    }

    /** Renders the template with variables that hold null, strings, numbers, booleans, collections and maps. */
    public TracedText render(Map<String, ? extends @Nullable Object> variables, Supplier<LocalDateTime> clock) {
        Rendering rendering = new Rendering(clock);
        TemplateScope scope = new TemplateScope(rendering, null);
        try {
            variables.forEach((name, data) -> scope.set(name, TemplateValues.of(data, rendering.allowance)));
            return body.evaluate(scope);
        } catch (TemplateFault fault) {
            throw refusal(fault, rendering.line);
        }
    }

    private static InvalidInputException refusal(TemplateFault fault, int line) {
        String message = "the chat template fails at line " + line + ": " + fault.getMessage();
        return fault.unsupported
                ? new UnsupportedModelException(message + ". Give the model another template.")
                : new InvalidInputException(message, fault);
    }
}
