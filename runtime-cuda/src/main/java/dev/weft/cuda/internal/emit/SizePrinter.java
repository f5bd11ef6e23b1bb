package dev.weft.cuda.internal.emit;

import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Writes sizes, and sums of indices, in C. */
final class SizePrinter {
    private SizePrinter() {}

    static String print(Size size) {
        List<String> summands = new ArrayList<>();
        for (Size.Term term : size.terms()) {
            List<String> factors = new ArrayList<>(
                    term.factors().stream().map(SizePrinter::print).toList());
            if (term.coefficient() != 1 || factors.isEmpty()) {
                factors.add(0, String.valueOf(term.coefficient()));
            }
            summands.add(String.join(" * ", factors));
        }
        return sum(summands);
    }

    /** Returns the size in C, in parentheses unless it is a number, a name or a call. */
    static String operand(Size size) {
        return parenthesized(print(size));
    }

    static String parenthesized(String expression) {
        return expression.matches("[\\w.]+(<idx>)?(\\([^()]*\\))?") ? expression : "(" + expression + ")";
    }

    static String sum(List<String> summands) {
        StringBuilder text = new StringBuilder();
        for (String summand : summands) {
            if (summand.equals("0")) {
                continue;
            }
            boolean negative = summand.startsWith("-");
            text.append(text.isEmpty() ? (negative ? "-" : "") : negative ? " - " : " + ");
            text.append(summand.substring(summand.startsWith("-1 * ") ? "-1 * ".length() : negative ? 1 : 0));
        }
        return text.isEmpty() ? "0" : text.toString();
    }

    private static String print(Atom atom) {
        if (!(atom instanceof Atom.Compound compound)) {
            return atom.toString();
        }
        boolean plain = compound.left().isNonNegative() && Size.ONE.isAtMost(compound.right());
        String arguments = "(" + print(compound.left()) + ", " + print(compound.right()) + ")";
        return switch (compound.operator()) {
            case FLOOR_DIV ->
                plain
                        ? Code.fill("($ / $)", operand(compound.left()), operand(compound.right()))
                        : "floor_div<idx>" + arguments;
            case MOD ->
                plain
                        ? Code.fill("($ % $)", operand(compound.left()), operand(compound.right()))
                        : "floor_mod<idx>" + arguments;
            case MIN -> "least" + arguments;
            case MAX -> "greatest" + arguments;
        };
    }
}
