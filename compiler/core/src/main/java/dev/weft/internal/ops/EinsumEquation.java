package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The labels of each operand and of the result. A letter is its own code; the axes under an ellipsis are negative,
 * counted from the end, so that they line up as in broadcasting.
 */
record EinsumEquation(List<List<Integer>> operands, List<Integer> result) {
    private static final String ELLIPSIS = "...";
    private static final Pattern TERM = Pattern.compile("[a-zA-Z]*(\\.\\.\\.)?[a-zA-Z]*");

    static EinsumEquation parse(String equation, List<Node> nodes) {
        String[] sides = equation.replaceAll("\\s", "").split("->", -1);
        String[] terms = sides[0].split(",", -1);
        require(sides.length <= 2, equation, "has more than one '->'");
        require(terms.length == nodes.size(), equation, "names " + terms.length + " operands, but got " + nodes.size());
        List<List<Integer>> operands = new ArrayList<>();
        for (int i = 0; i < terms.length; i++) {
            Node node = nodes.get(i);
            List<Integer> labels = labels(equation, terms[i], node.rank() - (terms[i].length() - ELLIPSIS.length()));
            require(
                    labels.size() == node.rank(),
                    equation,
                    "has the term '" + terms[i] + "' for shape " + node.shape());
            operands.add(labels);
        }
        List<Integer> all = operands.stream().flatMap(List::stream).sorted().toList();
        if (sides.length == 1) {
            return new EinsumEquation(
                    operands,
                    all.stream()
                            .filter(label -> label < 0 || Collections.frequency(all, label) == 1)
                            .distinct()
                            .toList());
        }
        List<Integer> result = labels(equation, sides[1], all.isEmpty() ? 0 : -all.get(0));
        require(all.containsAll(result), equation, "has a letter in its result that no operand has");
        require(new HashSet<>(result).size() == result.size(), equation, "repeats a letter in its result");
        return new EinsumEquation(operands, result);
    }

    private static List<Integer> labels(String equation, String term, int ellipsisRank) {
        require(
                TERM.matcher(term).matches(),
                equation,
                "may hold only letters and one '...' in the term '" + term + "'");
        List<Integer> letters = term.replace(ELLIPSIS, ".").chars().boxed().toList();
        int dots = term.indexOf(ELLIPSIS);
        return dots < 0
                ? letters
                : Axes.splice(
                        letters, dots, IntStream.range(-ellipsisRank, 0).boxed().toList());
    }

    private static void require(boolean holds, String equation, String complaint) {
        if (!holds) {
            throw new InvalidInputException("einsum: '" + equation + "' " + complaint);
        }
    }
}
