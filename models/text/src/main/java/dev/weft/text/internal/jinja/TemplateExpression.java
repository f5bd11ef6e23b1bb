package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.Namespace;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A part of a template that gives a value. */
interface TemplateExpression {
    /** Returns the value. Callers go through {@link TemplateScope#evaluate}, which pays for it. */
    Object evaluate(TemplateScope scope);

    /** Gives a value to what this expression names. */
    default void assign(Object value, TemplateScope scope) {
        throw new TemplateFault("it assigns to something that is no variable");
    }

    /** The arguments of a call as they are written. The names * and ** stand for a list and a dictionary to spread. */
    record ArgumentList(List<TemplateExpression> positional, Map<String, TemplateExpression> named) {
        static final ArgumentList NONE = new ArgumentList(List.of(), Map.of());

        CallArguments evaluate(TemplateScope scope) {
            List<Object> values = scope.evaluateAll(positional);
            Map<String, Object> options = new LinkedHashMap<>();
            for (Map.Entry<String, TemplateExpression> option : named.entrySet()) {
                Object value = scope.evaluate(option.getValue());
                switch (option.getKey()) {
                    case "*" -> values.addAll(TemplateValues.items(value, scope.allowance));
                    case "**" -> {
                        scope.allowance.spend((long) Allowance.OBJECT
                                * TemplateValues.entries(value).size());
                        TemplateValues.entries(value).forEach((key, each) -> options.put(key.toString(), each));
                    }
                    default -> options.put(option.getKey(), value);
                }
            }
            return new CallArguments(values, options);
        }
    }

    record LiteralValue(Object value) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            return value;
        }
    }

    record VariableName(String name) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            return scope.get(name);
        }

        @Override
        public void assign(Object value, TemplateScope scope) {
            scope.set(name, value);
        }
    }

    record ListDisplay(List<TemplateExpression> elements, ListKind kind) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            scope.allowance.spend(Allowance.OBJECT);
            return new ValueList(scope.evaluateAll(elements), kind);
        }

        @Override
        public void assign(Object value, TemplateScope scope) {
            List<Object> items = TemplateValues.items(value, scope.allowance);
            if (items.size() != elements.size()) {
                throw new TemplateFault("it unpacks " + items.size() + " values into " + elements.size());
            }
            for (int i = 0; i < items.size(); i++) {
                elements.get(i).assign(items.get(i), scope);
            }
        }
    }

    record DictionaryDisplay(List<TemplateExpression> keysAndValues) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            scope.allowance.spend(Allowance.OBJECT * (2L + keysAndValues.size()));
            List<Object> values = scope.evaluateAll(keysAndValues);
            Map<Object, Object> entries = new LinkedHashMap<>();
            for (int i = 0; i < values.size(); i += 2) {
                entries.put(TemplateValues.key(values.get(i)), values.get(i + 1));
            }
            return new Dictionary(entries);
        }
    }

    record DottedName(TemplateExpression owner, TracedText name) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            return TemplateMembers.attribute(scope.evaluate(owner), name, scope.allowance);
        }

        @Override
        public void assign(Object value, TemplateScope scope) {
            TemplateValues.as(Namespace.class, scope.evaluate(owner), "a namespace to assign to")
                    .entries()
                    .put(name, value);
        }
    }

    /** A subscript, which has one key, or the start, stop and step of a slice. */
    record Subscript(TemplateExpression owner, List<TemplateExpression> keys) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            Object value = scope.evaluate(owner);
            List<Object> at = scope.evaluateAll(keys);
            return at.size() == 1
                    ? TemplateMembers.item(value, at.get(0), scope.allowance)
                    : TemplateMembers.slice(value, at.get(0), at.get(1), at.get(2), scope.allowance);
        }
    }

    record FunctionCall(TemplateExpression function, ArgumentList arguments) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            Object callee = scope.evaluate(function);
            if (callee instanceof Undefined undefined) {
                throw TemplateFault.unsupported("the function or method '" + undefined.name() + "'");
            }
            return scope.rendering.call(callee, arguments.evaluate(scope));
        }
    }

    record FilterCall(TemplateExpression operand, String name, ArgumentList arguments) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            return TemplateFilter.apply(name, scope.evaluate(operand), arguments.evaluate(scope), scope.allowance);
        }
    }

    record PredicateCall(TemplateExpression operand, String name, ArgumentList arguments)
            implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            return ValuePredicates.test(name, scope.evaluate(operand), arguments.evaluate(scope), scope.allowance);
        }
    }

    /** Operators of one precedence, from left to right. A long sum is thus a loop, and needs no stack. */
    record OperatorChain(List<TemplateExpression> operands, List<String> operators) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            Object value = scope.evaluate(operands.get(0));
            for (int i = 0; i < operators.size(); i++) {
                String operator = operators.get(i);
                boolean logical = operator.equals("and") || operator.equals("or");
                if (logical && TemplateValues.isTrue(value) == operator.equals("or")) {
                    break;
                }
                Object right = scope.evaluate(operands.get(i + 1));
                value = logical ? right : TemplateArithmetic.apply(operator, value, right, scope.allowance);
            }
            return value;
        }
    }

    /** Comparisons as in {@code a < b <= c}, all of which must hold. */
    record ComparisonChain(List<TemplateExpression> operands, List<String> operators) implements TemplateExpression {
        @Override
        public Object evaluate(TemplateScope scope) {
            Object left = scope.evaluate(operands.get(0));
            for (int i = 0; i < operators.size(); i++) {
                Object right = scope.evaluate(operands.get(i + 1));
                if (!new ValueComparison(scope.allowance).holds(operators.get(i), left, right)) {
                    return false;
                }
                left = right;
            }
            return true;
        }
    }

    record IfElse(TemplateExpression condition, TemplateExpression then, TemplateExpression otherwise)
            implements TemplateExpression {
        static IfElse not(TemplateExpression operand) {
            return new IfElse(operand, new LiteralValue(false), new LiteralValue(true));
        }

        @Override
        public Object evaluate(TemplateScope scope) {
            return scope.evaluate(scope.holds(condition) ? then : otherwise);
        }
    }
}
