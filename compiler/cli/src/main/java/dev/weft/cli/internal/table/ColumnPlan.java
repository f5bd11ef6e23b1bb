package dev.weft.cli.internal.table;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import dev.weft.internal.io.csv.NumberStyle;
import dev.weft.io.ColumnLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Decides which of a table's columns fill each input, and which are carried through to the results. */
final class ColumnPlan {
    /**
     * The names of ids, and of pandas' index. Such a column is a feature only by request, since it would hide that a real one is
     * missing.
     */
    private static final Pattern ROW_LABELS =
            Pattern.compile("(?i:|id|unnamed: [\\d.]+|index|key|row|id[ _.-].*|.*[ _.-]id)|.*\\p{Ll}I[dD]");

    private final TableRows table;
    private final ColumnLookup lookup;
    private final Consumer<String> notices;
    private final Map<RowInput, List<Integer>> columns = new LinkedHashMap<>();

    /** The columns that no input has taken. */
    private final Set<Integer> free = new LinkedHashSet<>();

    private final List<Integer> carried;

    ColumnPlan(List<RowInput> inputs, TableRows table, TableRequest request, Consumer<String> notices) {
        this.table = table;
        this.lookup = new ColumnLookup(table.names());
        this.notices = notices;
        IntStream.range(0, table.names().size())
                .filter(column -> !name(column).isEmpty() || hasCell(column, false) || hasCell(column, true))
                .forEach(free::add);
        List<RowInput> open = new ArrayList<>();
        for (RowInput input : inputs) {
            Optional<Integer> named = input.width() == 1 ? lookup.find(input.name()) : Optional.empty();
            named.ifPresentOrElse(column -> take(input, List.of(column)), () -> open.add(input));
        }
        List<Integer> kept = request.kept() == null
                ? null
                : request.kept().stream()
                        .filter(name -> !name.isEmpty())
                        .map(name -> require(name, "--keep"))
                        .toList();
        if (!request.columns().isEmpty()) {
            share(
                    open,
                    request.columns().stream()
                            .map(name -> require(name, "--columns"))
                            .toList(),
                    "--columns names");
        } else if (!table.hasHeader() && open.size() > 1 && request.format().header() != null) {
            share(open, List.copyOf(free), "the table has");
        } else {
            open.removeIf(this::takeAsTheModelSays);
            open.removeIf(input -> takeNumbered(input, Optional.of(ColumnLookup.bare(input.name()))));
            // Among several inputs, one column with another name is more likely a mistake than the one that is meant.
            if (open.size() == 1 && (inputs.size() == 1 || open.get(0).width() != 1)) {
                takeLeftOver(open.get(0), kept == null ? List.of() : kept);
            } else if (!open.isEmpty()) {
                throw new InvalidInputException("no column is named after the "
                        + (open.size() == 1 ? "input " : "inputs ")
                        + ColumnNames.list(open.stream().map(RowInput::name).toList()) + ". The table has "
                        + ColumnNames.list(table.names()) + ". Rename its columns, or name them with --columns.");
            }
        }
        this.carried = kept == null ? List.copyOf(free) : kept;
    }

    Map<RowInput, List<Integer>> columns() {
        return columns;
    }

    List<Integer> carried() {
        return carried;
    }

    /** Returns the column that an option or an input names. */
    private int require(String name, String asker) {
        return lookup.find(name.strip())
                .orElseThrow(() -> new InvalidInputException(asker + ": there is no column " + Text.quote(name)
                        + ". The table has " + ColumnNames.list(table.names()) + "."));
    }

    /** Deals columns out to inputs, in order. */
    private void share(List<RowInput> inputs, List<Integer> listed, String source) {
        long fixed =
                inputs.stream().mapToLong(input -> Math.max(0, input.width())).sum();
        long flexible = inputs.stream()
                .filter(input -> input.width() == RowInput.ANY_WIDTH)
                .count();
        if (flexible > 1 || (flexible == 0 ? listed.size() != fixed : listed.size() <= fixed)) {
            throw new InvalidInputException(source + " " + Quantities.count(listed.size(), "column") + ", but "
                    + (inputs.isEmpty()
                            ? "each input has a column of its name"
                            : "the inputs to fill are "
                                    + inputs.stream().map(RowInput::spec).toList()));
        }
        int next = 0;
        for (RowInput input : inputs) {
            int width = input.width() == RowInput.ANY_WIDTH ? listed.size() - (int) fixed : input.width();
            columns.put(input, listed.subList(next, next + width));
            next += width;
        }
        listed.forEach(free::remove);
    }

    private boolean takeAsTheModelSays(RowInput input) {
        List<String> wanted = table.hasHeader() ? input.spec().columnNames() : List.of();
        if (wanted.isEmpty() || !input.takes(wanted.size())) {
            return false;
        }
        take(
                input,
                wanted.stream()
                        .map(name -> require(name, "input " + Text.quote(input.name())))
                        .toList());
        return true;
    }

    /** Takes the columns that are numbered from 0 or from 1 after this stem or, if there is none, after just one. */
    private boolean takeNumbered(RowInput input, Optional<String> stem) {
        Map<String, TreeMap<Integer, Integer>> series = new HashMap<>();
        Set<String> repeating = new LinkedHashSet<>();
        for (int column : free) {
            ColumnNames.Numbered.of(name(column)).ifPresent(name -> {
                if (series.computeIfAbsent(name.stem(), any -> new TreeMap<>()).put(name.number(), column) != null) {
                    repeating.add(name.stem());
                }
            });
        }
        stem.ifPresent(wanted -> series.keySet().retainAll(Set.of(wanted)));
        List<List<Integer>> complete = series.entrySet().stream()
                .filter(entry -> !repeating.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .filter(numbers ->
                        numbers.firstKey() <= 1 && numbers.lastKey() - numbers.firstKey() + 1 == numbers.size())
                .map(numbers -> List.copyOf(numbers.values()))
                .filter(found -> input.takes(found.size()))
                .toList();
        if (complete.size() == 1) {
            take(input, complete.get(0));
        }
        return complete.size() == 1;
    }

    /** Where a model has no names for the columns of a matrix, they are what is left once the ids are set aside. */
    private void takeLeftOver(RowInput input, List<Integer> kept) {
        if (table.hasHeader() && input.width() > 1 && takeNumbered(input, Optional.empty())) {
            tell(input, "by their numbers");
            return;
        }
        List<Integer> candidates = without(
                List.copyOf(free), column -> ROW_LABELS.matcher(name(column)).matches());
        boolean text = input.spec().isText();
        List<IntPredicate> doubts = List.of(kept::contains, column -> hasCell(column, text) && !hasCell(column, !text));
        for (IntPredicate doubt : doubts) {
            if (candidates.size() > input.width()) {
                candidates = without(candidates, doubt);
            }
        }
        if (!input.takes(candidates.size())) {
            throw new InvalidInputException("the input " + input.spec() + " takes "
                    + (input.width() < 0 ? "a column or more" : Quantities.count(input.width(), "column"))
                    + ", and the table has " + candidates.size() + " for it"
                    + (candidates.isEmpty() ? "" : ": " + listed(candidates))
                    + ". Name the right ones, in the model's order, with --columns.");
        }
        take(input, candidates);
        tell(input, "in the table's order");
    }

    private void tell(RowInput input, String order) {
        List<Integer> taken = columns.getOrDefault(input, List.of());
        notices.accept("input " + Text.quote(input.name()) + " takes " + listed(taken)
                + (taken.size() > 1 ? ", " + order + ". If the model has another, give it with --columns" : ""));
    }

    private void take(RowInput input, List<Integer> found) {
        for (int column : found) {
            if (!free.remove(column)) {
                throw new InvalidInputException("the column " + Text.quote(name(column)) + " fits the input "
                        + Text.quote(input.name()) + " and another. Give each input a column of its exact name.");
            }
        }
        columns.put(input, found);
    }

    /** Tells whether one of the first rows has a number in a column, or has other text. */
    private boolean hasCell(int column, boolean number) {
        return table.sample().stream()
                .map(row -> row.cell(column))
                .anyMatch(cell -> !CellReader.isMissing(cell) && NumberStyle.isNumber(cell) == number);
    }

    private static List<Integer> without(List<Integer> columns, IntPredicate unwanted) {
        return columns.stream().filter(column -> !unwanted.test(column)).toList();
    }

    private String listed(List<Integer> some) {
        return ColumnNames.list(some.stream().map(this::name).toList());
    }

    private String name(int column) {
        return table.names().get(column);
    }
}
