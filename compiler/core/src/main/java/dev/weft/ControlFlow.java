package dev.weft;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Records the branches and loops of a {@link Graph}, from bodies that are written with tensors. */
record ControlFlow(Graph graph) {
    <T> T cond(AbstractTensor<?> condition, Supplier<T> whenTrue, Supplier<T> whenFalse) {
        List<TensorTree<T>> given = new ArrayList<>();
        Function<Supplier<T>, List<Node>> branch = body -> {
            TensorTree<T> values = new TensorTree<>("cond", body.get());
            given.forEach(first -> first.requireAlike("one branch gives", values, "the other"));
            given.add(values);
            return values.nodes(graph);
        };
        List<Node> results = Branches.of(
                graph.builder(), flag("cond", condition), () -> branch.apply(whenTrue), () -> branch.apply(whenFalse));
        return named(given.get(0), newTensors(results));
    }

    <T> T whileLoop(T initial, Function<T, ? extends AbstractTensor<?>> condition, UnaryOperator<T> body) {
        TensorTree<T> start = new TensorTree<>("whileLoop", initial);
        Loop.Results results = new Loop(graph.builder(), start.nodes(graph))
                .whileTrue(flag("whileLoop", condition.apply(initial)))
                .record(round -> {
                    T next = body.apply(named(start, round.carried()));
                    List<Node> carried = carriedOn("whileLoop", start, next);
                    return new Loop.Next(flag("whileLoop", condition.apply(next)), carried, List.of());
                });
        return named(start, newTensors(results.carried()));
    }

    <C, X, Y> ScanStep<C, Y> scan(C initial, X sequences, BiFunction<C, X, ScanStep<C, Y>> step) {
        TensorTree<C> start = new TensorTree<>("scan", initial);
        TensorTree<X> inputs = untyped(new TensorTree<>("scan", sequences));
        if (inputs.leaves().isEmpty() || Lists.any(inputs.leaves(), sequence -> sequence.rank() == 0)) {
            throw new InvalidInputException("scan: needs sequences of rank 1 or more, not " + inputs.leaves()
                    + ". To repeat a step, scan a Graph.arange.");
        }
        Dim<?> steps = inputs.leaves().get(0).shape().dim(0);
        List<TensorTree<Y>> outputs = new ArrayList<>();
        Loop.Results results = new Loop(graph.builder(), start.nodes(graph))
                .atMost(steps.size())
                .slicing(inputs.nodes(graph))
                .record(round -> {
                    ScanStep<C, Y> next = step.apply(named(start, round.carried()), named(inputs, round.slices()));
                    outputs.add(0, untyped(new TensorTree<>("scan", next.output())));
                    return new Loop.Next(
                            null,
                            carriedOn("scan", start, next.carried()),
                            outputs.get(0).nodes(graph));
                });
        return new ScanStep<>(
                named(start, newTensors(results.carried())),
                named(
                        outputs.get(0),
                        newTensors(results.stacked()),
                        row -> Shape.of(Lists.<Dim<?>>concat(List.of(steps), row.dims()))));
    }

    /** The scan of a typed tensor, given the type of its rows. */
    static <C, X, T, S> ScanStep<C, S> typedScan(
            Tensor sequence, Function<Tensor, X> rowType, C initial, BiFunction<C, X, Yield<C, T, S>> step) {
        List<Function<Tensor, S>> stackedType = new ArrayList<>();
        ScanStep<C, Tensor> whole = sequence.graph().scan(initial, sequence, (carried, row) -> {
            Yield<C, T, S> next = step.apply(carried, rowType.apply(row));
            stackedType.add(next.stackedType);
            return next.step;
        });
        return new ScanStep<>(whole.carried(), stackedType.get(0).apply(whole.output()));
    }

    private <T> List<Node> carriedOn(String operation, TensorTree<T> start, T next) {
        TensorTree<T> values = new TensorTree<>(operation, next);
        start.requireAlike("it starts from", values, "a step gives");
        return values.nodes(graph);
    }

    private Node flag(String operation, AbstractTensor<?> condition) {
        Node node = graph.nodeOf(operation, condition);
        if (node.dtype() != DType.BOOL || !node.type().count().is(1)) {
            throw new InvalidInputException(operation + ": the condition must be one bool, not " + node.type()
                    + (node.type().count().is(1)
                            ? ". Compare it with a number, as gt does."
                            : ". Reduce it with any or all, or choose element by element with where."));
        }
        return graph.builder().reshape(node, List.of());
    }

    private <T> T named(TensorTree<T> model, List<Node> nodes) {
        return named(model, nodes, shape -> shape);
    }

    /** Returns a tree like the model, of nodes that are tensors, whose axes have the names that fit them. */
    private <T> T named(TensorTree<T> model, List<Node> nodes, Function<Shape, Shape> names) {
        return model.with(i -> new Tensor(
                graph,
                nodes.get(i),
                AxisNames.inherit(
                        nodes.get(i), names.apply(model.leaves().get(i).shape()))));
    }

    private List<Node> newTensors(List<Node> values) {
        return Lists.map(values, value -> graph.recording().newTensor(value));
    }

    /** A row and its sequence differ in rank, so one Java type can stand for both only if it says nothing of that. */
    private static <T> TensorTree<T> untyped(TensorTree<T> tree) {
        if (!Lists.all(tree.leaves(), Tensor.class::isInstance)) {
            throw new InvalidInputException("scan: sequences and outputs must be untyped here, unlike " + tree.leaves()
                    + ". Use untyped(), or the scan of the typed sequence itself.");
        }
        return tree;
    }
}
