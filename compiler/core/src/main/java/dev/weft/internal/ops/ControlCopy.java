package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Records a {@link Control} anew as its graph is inlined, at the caller's sizes and with new names for its own. */
record ControlCopy(GraphBuilder builder, Inliner inliner, Control op) {
    /** The results, and what each of the original's sizes has become. */
    record Copied(List<Node> results, Map<String, Size> sizes) {}

    Copied on(List<Node> operands) {
        if (op instanceof Control.While loop) {
            return loop(loop, operands);
        }
        return op.kind() == Kind.IF ? branches(operands) : reading(operands.get(0));
    }

    private Copied reading(Node values) {
        String hint = op.sizes().isEmpty() ? "" : op.sizes().get(0).replaceFirst("#\\d+$", "");
        Iterator<Size> read = builder.readSizes(values, hint).iterator();
        Map<String, Size> sizes = new HashMap<>();
        op.sizes().forEach(name -> sizes.put(name, read.next()));
        return new Copied(List.of(), sizes);
    }

    private Copied branches(List<Node> operands) {
        List<Node> inputs = operands.subList(1, operands.size());
        IntFunction<Supplier<List<Node>>> branch =
                i -> () -> body(op.bodies().get(i), inputs, () -> standIns(op.types()));
        return measured(Branches.of(builder, operands.get(0), branch.apply(0), branch.apply(1)));
    }

    private Copied loop(Control.While original, List<Node> operands) {
        int first = original.isConditional() ? 1 : 0;
        List<Node> condition = operands.subList(0, first);
        List<Node> holds = Lists.map(condition, flag -> builder.filledLike(flag, 1));
        List<TensorType> rows = Lists.map(original.stackedOf(original.types()), TensorType::row);
        Loop loop = new Loop(builder, operands.subList(first, original.carried()))
                .atMost(inliner.rebound(original.limit()))
                .slicing(original.slicedOf(operands));
        condition.forEach(loop::whileTrue);
        Loop.Results results = loop.record(round -> {
            List<Node> carried = Lists.concat(holds, round.carried());
            List<Node> inputs = Lists.concat(Lists.concat(carried, round.slices()), original.capturedOf(operands));
            List<Node> outputs = body(original.body(), inputs, () -> Lists.concat(carried, standIns(rows)));
            return new Loop.Next(
                    original.isConditional() ? outputs.get(0) : null,
                    outputs.subList(first, original.carried()),
                    original.stackedOf(outputs));
        });
        // Nothing reads the last condition, for which the first stands in.
        Copied copied = measured(Lists.concat(Lists.concat(condition, results.carried()), results.stacked()));
        Optional.ofNullable(original.counter()).ifPresent(name -> copied.sizes.put(name, results.rounds()));
        return copied;
    }

    /** A body that is wrong for the caller's sizes may be one that never runs for them, so it fails only if it does. */
    private List<Node> body(IrGraph body, List<Node> inputs, Supplier<List<Node>> ifWrong) {
        try {
            return inliner.copyBody(body, inputs);
        } catch (InvalidInputException e) {
            builder.guards().fail(String.valueOf(e.getMessage()));
            return ifWrong.get();
        }
    }

    /** Returns values for a body that fails, which no run will see. */
    private List<Node> standIns(List<TensorType> types) {
        UnaryOperator<Size> length = size -> Collections.disjoint(size.symbols(), op.sizes())
                ? inliner.rebound(size).max(Size.ZERO)
                : Size.ZERO;
        return Lists.map(types, type -> builder.zeros(type.withSizes(length)));
    }

    private Copied measured(List<Node> results) {
        Map<String, Size> sizes = new HashMap<>();
        for (int i = 0; i < results.size(); i++) {
            Iterator<Size> lengths = results.get(i).shape().iterator();
            for (Size declared : op.types().get(i).shape()) {
                Size length = lengths.next();
                declared.asSymbol().filter(op.sizes()::contains).ifPresent(name -> sizes.putIfAbsent(name, length));
            }
        }
        return new Copied(results, sizes);
    }
}
