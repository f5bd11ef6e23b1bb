package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records a {@link Control.While}. It needs a limit, a condition or both. */
public final class Loop {
    /**
     * What a round starts from.
     *
     * @param number an i64 of rank 0, which counts from 0
     */
    public record Round(Node number, List<Node> carried, List<Node> slices) {}

    /**
     * What a round gives.
     *
     * @param condition whether another may follow; null unless the loop {@linkplain #whileTrue has a condition}
     */
    public record Next(@Nullable Node condition, List<Node> carried, List<Node> stacked) {}

    public record Results(List<Node> carried, List<Node> stacked, Size rounds) {}

    /** A body may be recorded several times for each recording of the one around it. */
    private static final int MAX_NESTING = 8;

    private static final TensorType NUMBER = new TensorType(DType.I64, List.of());

    private final GraphBuilder b;
    private final List<Node> initial;
    private Size limit = Control.While.NO_LIMIT;
    private List<Node> condition = List.of();
    private List<Node> sliced = List.of();

    /** Begins a loop whose carried values start as these. */
    public Loop(GraphBuilder builder, List<Node> initial) {
        this.b = builder;
        this.initial = List.copyOf(initial);
    }

    public Loop atMost(Size rounds) {
        limit = rounds;
        return this;
    }

    /** Gives the loop a condition, of which this bool of rank 0 is the value before the first round. */
    public Loop whileTrue(Node first) {
        condition = List.of(first);
        return this;
    }

    /** Gives each round a row of each of these, which must have as many as the limit. */
    public Loop slicing(List<Node> sequences) {
        sliced = List.copyOf(sequences);
        return this;
    }

    /**
     * Records the body, as {@link GraphBuilder#draft} says, and then the loop. If a round changes the length of a carried value,
     * the body is recorded again with a new size on that axis.
     */
    public Results record(Function<Round, Next> body) {
        if (b.rounds().size() >= MAX_NESTING) {
            throw new InvalidInputException("loop: at most " + MAX_NESTING + " loops can stand within each other");
        }
        sliced = Lists.map(sliced, this::withRowForEachRound);
        List<TensorType> carried = Lists.map(Lists.concat(condition, initial), Node::type);
        List<String> varying = List.of();
        while (true) {
            Draft draft = draft(carried, body);
            List<TensorType> next = draft.open().outputTypes().subList(1, 1 + carried.size());
            List<String> known = varying;
            NewSizes loosened = new NewSizes(b, "carried");
            List<TensorType> wider = loosened.where(
                    carried, next, (now, then) -> !now.equals(then) || !Collections.disjoint(now.symbols(), known));
            // Each old name gives way to one new name, unless the axes that shared it have parted.
            if (loosened.names().size() == known.size()) {
                return finish(draft, carried, known);
            }
            carried = wider;
            varying = loosened.names();
        }
    }

    private Node withRowForEachRound(Node x) {
        Supplier<String> context = () -> "scan: " + x.type() + " must have a row for each of " + limit + " rounds";
        if (x.rank() == 0) {
            throw new InvalidInputException(context.get());
        }
        return b.coerce(x, 0, limit, context);
    }

    /** The draft's first parameter and first output are the number of the round, and the loop's own follow. */
    private Draft draft(List<TensorType> carried, Function<Round, Next> body) {
        List<TensorType> types = new ArrayList<>(List.of(NUMBER));
        types.addAll(carried);
        sliced.forEach(x -> types.add(x.type().row()));
        return b.draft(types, parameters -> {
            Node number = parameters.get(0);
            b.enterRound(number);
            Round round = new Round(
                    number,
                    parameters.subList(1 + condition.size(), 1 + carried.size()),
                    parameters.subList(1 + carried.size(), parameters.size()));
            Next next = body.apply(round);
            List<Node> outputs = new ArrayList<>(next.carried());
            if (next.condition() != null) {
                outputs.add(0, next.condition());
            }
            requireAlike(carried, Lists.map(outputs, Node::type));
            outputs.add(0, b.duplicate(b.map(Fn.ADD, number, b.filledLike(number, 1))));
            return Lists.concat(outputs, next.stacked());
        });
    }

    private void requireAlike(List<TensorType> before, List<TensorType> after) {
        if (!TensorType.areAlike(before, after)) {
            throw new InvalidInputException("loop: a round takes " + before + " and gives " + after
                    + (condition.isEmpty() ? "" : ", the first of which is the condition")
                    + ". They must agree in number, element types and ranks.");
        }
    }

    private Results finish(Draft numbered, List<TensorType> carriedTypes, List<String> varying) {
        int count = carriedTypes.size();
        List<Node> parameters = new ArrayList<>(numbered.open().inputs());
        List<Node> outputs = new ArrayList<>(numbered.open().outputNodes());
        Node number = parameters.remove(0);
        Node nextNumber = outputs.remove(0);
        List<Node> starts = Lists.concat(condition, initial);
        List<TensorType> types = new ArrayList<>(carriedTypes);
        if (numbered.open().withInterface(parameters, outputs).nodes().contains(number)) {
            parameters.add(count, number);
            outputs.add(count, nextNumber);
            starts = Lists.concat(starts, List.of(b.size(Size.ZERO)));
            types.add(NUMBER);
        }

        int asked = outputs.size();
        // A gradient needs what each round began with. A pass drops these results if none is taken.
        if (varying.isEmpty()) {
            outputs.addAll(Lists.filter(
                    parameters.subList(0, starts.size()), carried -> outputs.lastIndexOf(carried) < types.size()));
        }

        String counter = condition.isEmpty() ? null : b.newSize("rounds");
        Size rounds = counter == null ? limit : Size.symbol(counter);
        List<TensorType> rows = Lists.map(outputs.subList(starts.size(), outputs.size()), Node::type);
        NewSizes rowSizes = new NewSizes(b, "row");
        rowSizes.where(rows, rows, (size, same) -> !numbered.isKnownOutside(size, varying))
                .forEach(row -> types.add(row.stacked(rounds)));
        List<String> sizes = new ArrayList<>(Lists.concat(varying, rowSizes.names()));
        Optional.ofNullable(counter).ifPresent(sizes::add);

        Draft.Closed closed =
                Draft.close(List.of(new Draft(numbered.open().withInterface(parameters, outputs), numbered.firstId())));
        Control.While op =
                new Control.While(closed.bodies().get(0), starts.size(), sliced.size(), limit, counter, types, sizes);
        List<Node> results = b.add(op, Lists.concat(Lists.concat(starts, sliced), closed.captured()))
                .results();
        return new Results(results.subList(condition.size(), count), results.subList(op.carried(), asked), rounds);
    }
}
