package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Python's equality, order and membership. */
final class ValueComparison implements Comparator<Object> {
    private final Allowance allowance;

    ValueComparison(Allowance allowance) {
        this.allowance = allowance;
    }

    /** Applies an operator such as {@code <=} or {@code not in}. */
    boolean holds(String operator, Object left, Object right) {
        return switch (operator) {
            case "==" -> equal(left, right);
            case "!=" -> !equal(left, right);
            case "<" -> compare(left, right) < 0;
            case "<=" -> compare(left, right) <= 0;
            case ">" -> compare(left, right) > 0;
            case ">=" -> compare(left, right) >= 0;
            case "in" -> contains(right, left);
            case "not in" -> !contains(right, left);
            default -> throw new AssertionError(operator);
        };
    }

    boolean equal(Object left, @Nullable Object right) {
        allowance.enter();
        boolean equal;
        if (left instanceof ValueList first && right instanceof ValueList second) {
            int size = first.items().size();
            equal = first.kind() == second.kind()
                    && size == second.items().size()
                    && commonStart(first.items(), second.items()) == size;
        } else if (left instanceof Dictionary first && right instanceof Dictionary second) {
            equal = first.entries().size() == second.entries().size();
            for (Map.Entry<Object, Object> entry : first.entries().entrySet()) {
                equal = equal
                        && equal(entry.getValue(), TemplateMembers.entry(second.entries(), entry.getKey(), allowance));
            }
        } else {
            equal = right != null && equalScalars(left, right);
        }
        allowance.leave();
        return equal;
    }

    private boolean equalScalars(Object left, Object right) {
        if (left instanceof TracedText first && right instanceof TracedText second) {
            return first.length() == second.length() && compare(first, second) == 0;
        }
        if (TemplateValues.isNumber(left) && TemplateValues.isNumber(right)) {
            return compare(left, right) == 0;
        }
        return left == right || (left instanceof Undefined && right instanceof Undefined);
    }

    @Override
    public int compare(Object left, Object right) {
        allowance.enter();
        int order;
        if (left instanceof TracedText text) {
            allowance.spendOnSearch(text.toString(), "");
            order = text.compareTo(TemplateValues.text(right));
        } else if (left instanceof ValueList list) {
            List<Object> first = list.items();
            List<Object> second =
                    TemplateValues.as(ValueList.class, right, "a list").items();
            int same = commonStart(first, second);
            order = same == Math.min(first.size(), second.size())
                    ? first.size() - second.size()
                    : compare(first.get(same), second.get(same));
        } else if (left instanceof Double || right instanceof Double) {
            // Adding zero makes the two zeros one.
            order = Double.compare(TemplateValues.number(left) + 0.0, TemplateValues.number(right) + 0.0);
        } else {
            order = Long.compare(TemplateValues.whole(left), TemplateValues.whole(right));
        }
        allowance.leave();
        return order;
    }

    boolean contains(Object whole, Object part) {
        if (whole instanceof TracedText text) {
            String wanted = TemplateValues.text(part).toString();
            allowance.spendOnSearch(text.toString(), wanted);
            return text.toString().contains(wanted);
        }
        if (whole instanceof Dictionary dictionary) {
            return TemplateMembers.entry(dictionary.entries(), part, allowance) != null;
        }
        return indexOf(whole instanceof ValueList list ? list.items() : TemplateValues.items(whole, allowance), part)
                >= 0;
    }

    int indexOf(List<Object> items, Object wanted) {
        for (int i = 0; i < items.size(); i++) {
            if (equal(items.get(i), wanted)) {
                return i;
            }
        }
        return -1;
    }

    private int commonStart(List<Object> first, List<Object> second) {
        int same = 0;
        while (same < first.size() && same < second.size() && equal(first.get(same), second.get(same))) {
            same++;
        }
        return same;
    }
}
