package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateExpression.ArgumentList;
import dev.weft.text.internal.jinja.TemplateExpression.ComparisonChain;
import dev.weft.text.internal.jinja.TemplateExpression.DictionaryDisplay;
import dev.weft.text.internal.jinja.TemplateExpression.DottedName;
import dev.weft.text.internal.jinja.TemplateExpression.FilterCall;
import dev.weft.text.internal.jinja.TemplateExpression.FunctionCall;
import dev.weft.text.internal.jinja.TemplateExpression.IfElse;
import dev.weft.text.internal.jinja.TemplateExpression.ListDisplay;
import dev.weft.text.internal.jinja.TemplateExpression.LiteralValue;
import dev.weft.text.internal.jinja.TemplateExpression.OperatorChain;
import dev.weft.text.internal.jinja.TemplateExpression.PredicateCall;
import dev.weft.text.internal.jinja.TemplateExpression.Subscript;
import dev.weft.text.internal.jinja.TemplateExpression.VariableName;
import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads expressions with Jinja's precedence, which is not quite Python's. */
final class TemplateExpressionParser {
    private static final List<String> COMPARISONS = List.of("==", "!=", "<", "<=", ">", ">=", "in");

    /** The binary operators, from the loosest to the tightest. */
    private static final List<List<String>> LEVELS = List.of(
            List.of("or"),
            List.of("and"),
            COMPARISONS,
            List.of("+", "-"),
            List.of("~"),
            List.of("*", "/", "//", "%"),
            List.of("**"));

    private static final int COMPARING = LEVELS.indexOf(COMPARISONS);
    private static final TemplateExpression NONE = new LiteralValue(None.NONE);

    private final TemplateSource source;

    TemplateExpressionParser(TemplateSource source) {
        this.source = source;
    }

    /** Reads an expression, or several with commas between them. */
    TemplateExpression tuple() {
        return tupleOf(this::expression);
    }

    /** Reads what a loop runs over or a branch tests, where a following {@code if} is not part of it. */
    TemplateExpression unconditional() {
        return tupleOf(() -> operators(0));
    }

    /** Reads what is assigned to. */
    TemplateExpression target() {
        return tupleOf(() -> postfix(primary()));
    }

    private TemplateExpression tupleOf(Supplier<TemplateExpression> element) {
        List<TemplateExpression> elements = new ArrayList<>(List.of(element.get()));
        if (!source.sees(",")) {
            return elements.get(0);
        }
        while (source.take(",") && !source.sees(")") && !source.sees("in") && !source.atTagEnd()) {
            elements.add(element.get());
        }
        return new ListDisplay(elements, ListKind.TUPLE);
    }

    TemplateExpression expression() {
        source.enter();
        TemplateExpression value = operators(0);
        while (source.take("if")) {
            TemplateExpression condition = operators(0);
            value = new IfElse(
                    condition, value, source.take("else") ? expression() : new LiteralValue(new Undefined("else")));
        }
        source.leave();
        return value;
    }

    private TemplateExpression operators(int level) {
        if (level == LEVELS.size()) {
            return filters(signed());
        }
        if (level == COMPARING && source.take("not")) {
            source.enter();
            TemplateExpression negation = IfElse.not(operators(level));
            source.leave();
            return negation;
        }
        TemplateExpression first = operators(level + 1);
        List<TemplateExpression> operands = new ArrayList<>(List.of(first));
        List<String> operators = new ArrayList<>();
        for (String operator = operator(level); operator != null; operator = operator(level)) {
            operators.add(operator);
            operands.add(operators(level + 1));
        }
        if (operators.isEmpty()) {
            return first;
        }
        return level == COMPARING ? new ComparisonChain(operands, operators) : new OperatorChain(operands, operators);
    }

    private @Nullable String operator(int level) {
        for (String operator : LEVELS.get(level)) {
            if (source.take(operator)) {
                return operator;
            }
        }
        return level == COMPARING && source.take("not", "in") ? "not in" : null;
    }

    private TemplateExpression signed() {
        boolean negative = source.take("-");
        if (!negative && !source.take("+")) {
            return postfix(primary());
        }
        source.enter();
        TemplateExpression operand = signed();
        source.leave();
        return new OperatorChain(List.of(new LiteralValue(0L), operand), List.of(negative ? "-" : "+"));
    }

    private TemplateExpression primary() {
        if (source.seesString()) {
            return new LiteralValue(TracedText.trusted(source.string()));
        }
        if (source.seesNumber()) {
            return new LiteralValue(source.number(true));
        }
        if (source.take("(")) {
            TemplateExpression inner = source.sees(")") ? new ListDisplay(List.of(), ListKind.TUPLE) : tuple();
            source.expect(")");
            return inner;
        }
        List<TemplateExpression> elements = new ArrayList<>();
        if (source.take("[")) {
            while (hasElement("]", elements.isEmpty())) {
                elements.add(expression());
            }
            return new ListDisplay(elements, ListKind.LIST);
        }
        if (source.take("{")) {
            while (hasElement("}", elements.isEmpty())) {
                elements.add(expression());
                source.expect(":");
                elements.add(expression());
            }
            return new DictionaryDisplay(elements);
        }
        if (!source.seesName()) {
            throw source.unexpected("an expression");
        }
        String name = source.name();
        return switch (name) {
            case "true", "True" -> new LiteralValue(true);
            case "false", "False" -> new LiteralValue(false);
            case "none", "None" -> NONE;
            default -> new VariableName(name);
        };
    }

    /** Moves to the next element of a list with commas, or past the list's end. */
    boolean hasElement(String closing, boolean first) {
        if (!first && !source.sees(closing)) {
            source.expect(",");
        }
        return !source.take(closing);
    }

    private TemplateExpression postfix(TemplateExpression start) {
        TemplateExpression value = start;
        while (true) {
            if (source.take(".")) {
                value = source.seesNumber()
                        ? new Subscript(value, List.of(new LiteralValue(source.number(false))))
                        : new DottedName(value, TracedText.trusted(source.name()));
            } else if (source.take("[")) {
                value = new Subscript(value, keys());
                source.expect("]");
            } else if (source.sees("(")) {
                value = new FunctionCall(value, arguments());
            } else {
                return value;
            }
        }
    }

    private List<TemplateExpression> keys() {
        TemplateExpression first = source.sees(":") ? NONE : expression();
        return source.take(":") ? List.of(first, bound(), source.take(":") ? bound() : NONE) : List.of(first);
    }

    private TemplateExpression bound() {
        return source.sees(":") || source.sees("]") ? NONE : expression();
    }

    /** Reads the filters and tests that follow an operand. */
    TemplateExpression filters(TemplateExpression operand) {
        TemplateExpression value = operand;
        while (true) {
            if (source.take("|")) {
                value = filter(value);
            } else if (source.take("is")) {
                value = source.take("not") ? IfElse.not(test(value)) : test(value);
            } else {
                return value;
            }
        }
    }

    TemplateExpression filter(TemplateExpression operand) {
        return new FilterCall(operand, source.name(), arguments());
    }

    private TemplateExpression test(TemplateExpression operand) {
        String name = source.name();
        boolean bareArgument = source.seesName()
                ? !List.of("else", "or", "and").contains(source.peek())
                : source.seesString() || source.seesNumber() || source.sees("[") || source.sees("{");
        return new PredicateCall(
                operand, name, bareArgument ? new ArgumentList(List.of(postfix(primary())), Map.of()) : arguments());
    }

    private ArgumentList arguments() {
        if (!source.take("(")) {
            return ArgumentList.NONE;
        }
        List<TemplateExpression> positional = new ArrayList<>();
        Map<String, TemplateExpression> named = new LinkedHashMap<>();
        while (hasElement(")", positional.isEmpty() && named.isEmpty())) {
            String word = source.peek();
            if (source.take("*") || source.take("**") || (source.seesName() && source.take(word, "="))) {
                named.put(word, expression());
            } else {
                positional.add(expression());
            }
        }
        return new ArgumentList(positional, named);
    }
}
