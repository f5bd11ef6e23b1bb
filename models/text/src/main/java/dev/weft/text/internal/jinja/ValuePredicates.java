package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.BuiltIn;
import dev.weft.text.internal.jinja.TemplateValues.Closure;
import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;

/** Jinja's tests, as in {@code x is string}. */
final class ValuePredicates {
    private ValuePredicates() {}

    static boolean test(String name, Object value, CallArguments arguments, Allowance allowance) {
        boolean result = switch (name) {
            case "defined" -> !(value instanceof Undefined);
            case "undefined" -> value instanceof Undefined;
            case "none" -> value == None.NONE;
            case "true" -> value instanceof Boolean truth && truth;
            case "false" -> value instanceof Boolean truth && !truth;
            case "boolean" -> value instanceof Boolean;
            case "integer" -> value instanceof Long;
            case "float" -> value instanceof Double;
            case "number" -> TemplateValues.isNumber(value);
            case "string" -> value instanceof TracedText;
            case "mapping" -> value instanceof Dictionary;
            case "iterable" -> TemplateValues.isIterable(value);
            case "sequence" ->
                value instanceof ValueList list ? list.kind() != ListKind.GENERATOR : TemplateValues.isIterable(value);
            case "callable" -> value instanceof BuiltIn || value instanceof Closure || value instanceof Undefined;
            case "odd" -> TemplateValues.whole(value) % 2 != 0;
            case "even" -> TemplateValues.whole(value) % 2 == 0;
            case "divisibleby" ->
                !TemplateValues.isTrue(TemplateArithmetic.apply("%", value, arguments.required(0, "num"), allowance));
            case "sameas" -> {
                Object other = arguments.required(0, "other");
                yield value == other || (TemplateValues.isWhole(value) && value.equals(other));
            }
            default -> new ValueComparison(allowance).holds(operator(name), value, arguments.required(0, "other"));
        };
        return arguments.finish(name, result);
    }

    private static String operator(String name) {
        return switch (name) {
            case "==", "eq", "equalto" -> "==";
            case "!=", "ne" -> "!=";
            case "<", "lt", "lessthan" -> "<";
            case "<=", "le" -> "<=";
            case ">", "gt", "greaterthan" -> ">";
            case ">=", "ge" -> ">=";
            case "in" -> "in";
            default -> throw TemplateFault.unsupported("the test '" + name + "'");
        };
    }
}
