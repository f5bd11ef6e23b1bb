package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.BuiltIn;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variables of the template, of a macro's call or of one turn of a loop. What is set here does not leave it. */
final class TemplateScope {
    final Rendering rendering;
    final Allowance allowance;

    private final @Nullable TemplateScope outer;
    private final Map<String, Object> variables = new HashMap<>();

    TemplateScope(Rendering rendering, @Nullable TemplateScope outer) {
        this.rendering = rendering;
        this.allowance = rendering.allowance;
        this.outer = outer;
    }

    TemplateScope inner() {
        return new TemplateScope(rendering, this);
    }

    Object get(String name) {
        for (TemplateScope scope = this; scope != null; scope = scope.outer) {
            Object value = scope.variables.get(name);
            if (value != null) {
                return value;
            }
        }
        return Rendering.FUNCTIONS.contains(name) ? new BuiltIn(None.NONE, name) : new Undefined(name);
    }

    void set(String name, Object value) {
        variables.put(name, value);
    }

    Object evaluate(TemplateExpression expression) {
        allowance.enter();
        Object value = expression.evaluate(this);
        allowance.leave();
        return value;
    }

    boolean holds(TemplateExpression condition) {
        return TemplateValues.isTrue(evaluate(condition));
    }

    List<Object> evaluateAll(List<TemplateExpression> expressions) {
        List<Object> values = new ArrayList<>(expressions.size());
        for (TemplateExpression expression : expressions) {
            values.add(evaluate(expression));
        }
        return values;
    }
}
