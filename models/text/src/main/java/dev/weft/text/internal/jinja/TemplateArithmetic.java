package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.util.ArrayList;
import java.util.List;

/** Python's arithmetic on numbers, strings and lists. Whole numbers have 64 bits. */
final class TemplateArithmetic {
    private TemplateArithmetic() {}

    static Object apply(String operator, Object left, Object right, Allowance allowance) {
        if (operator.equals("~")) {
            return new TextBuilder(allowance)
                    .add(ValuePrinter.str(left, allowance))
                    .add(ValuePrinter.str(right, allowance))
                    .build();
        }
        if (operator.equals("%") && left instanceof TracedText format) {
            List<Object> values =
                    right instanceof ValueList list && list.kind() == ListKind.TUPLE ? list.items() : List.of(right);
            return TextFormatting.percent(format, values, allowance);
        }
        if (operator.equals("+") && isSequence(left)) {
            return join(left, right, allowance);
        }
        if (operator.equals("*") && (isSequence(left) || isSequence(right))) {
            return isSequence(left) ? repeat(left, right, allowance) : repeat(right, left, allowance);
        }
        if (TemplateValues.number(right) == 0 && (operator.startsWith("/") || operator.equals("%"))) {
            throw new TemplateFault("it divides by zero");
        }
        if (left instanceof Double
                || right instanceof Double
                || operator.equals("/")
                || (operator.equals("**") && TemplateValues.whole(right) < 0)) {
            return onReals(operator, TemplateValues.number(left), TemplateValues.number(right));
        }
        try {
            return onWholes(operator, TemplateValues.whole(left), TemplateValues.whole(right), allowance);
        } catch (ArithmeticException e) {
            throw TemplateFault.unsupported("a whole number of more than 64 bits");
        }
    }

    private static boolean isSequence(Object value) {
        return value instanceof TracedText || value instanceof ValueList;
    }

    private static Object join(Object left, Object right, Allowance allowance) {
        if (left instanceof ValueList list) {
            List<Object> items = TemplateValues.items(list, allowance);
            items.addAll(TemplateValues.items(TemplateValues.as(ValueList.class, right, "a list to add"), allowance));
            return new ValueList(items, list.kind());
        }
        TracedText first = TemplateValues.text(left);
        TracedText second = TemplateValues.text(right);
        if (!first.isMarkup() && !second.isMarkup()) {
            return new TextBuilder(allowance).add(first).add(second).build();
        }
        return new TextBuilder(allowance)
                .add(TextFormatting.escapedForHtml(first, allowance))
                .add(TextFormatting.escapedForHtml(second, allowance))
                .build()
                .asMarkup();
    }

    private static Object repeat(Object sequence, Object times, Allowance allowance) {
        TextBuilder text = new TextBuilder(allowance);
        List<Object> items = new ArrayList<>();
        for (long left = TemplateValues.whole(times); left > 0; left--) {
            allowance.spend(1);
            if (sequence instanceof TracedText unit) {
                text.add(unit);
            } else {
                items.addAll(TemplateValues.items(sequence, allowance));
            }
        }
        return sequence instanceof ValueList list ? new ValueList(items, list.kind()) : text.build();
    }

    private static double onReals(String operator, double left, double right) {
        return switch (operator) {
            case "+" -> left + right;
            case "-" -> left - right;
            case "*" -> left * right;
            case "/" -> left / right;
            case "//" -> Math.rint((left - onReals("%", left, right)) / right);
            case "%" -> left % right + (left % right != 0 && (left < 0) != (right < 0) ? right : 0);
            default -> Math.pow(left, right);
        };
    }

    private static long onWholes(String operator, long left, long right, Allowance allowance) {
        return switch (operator) {
            case "+" -> Math.addExact(left, right);
            case "-" -> Math.subtractExact(left, right);
            case "*" -> Math.multiplyExact(left, right);
            case "//" -> Math.floorDiv(left, right);
            case "%" -> Math.floorMod(left, right);
            default -> {
                long power = 1;
                for (long i = 0; i < right; i++) {
                    allowance.spend(1);
                    power = Math.multiplyExact(power, left);
                }
                yield power;
            }
        };
    }
}
