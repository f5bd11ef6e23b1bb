package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.OnnxBlock;
import dev.weft.onnx.internal.write.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Branches, loops and sizes that are read from data. ONNX's subgraphs see the values around them, so they capture nothing. */
final class ControlForms {
    private ControlForms() {}

    static List<Shaped> of(Translator t, Node node) {
        List<Edge> operands = Lists.map(node.operands(), t::edge);
        if (node.op() instanceof Control.If branch) {
            return branch(t, branch, operands);
        }
        if (node.op() instanceof Control.While loop) {
            return loop(t, loop, node, operands);
        }
        List<String> names = node.op(Control.class).sizes();
        Edge lengths = t.edge(node.operand(0), Size.listOf(names.size()));
        for (int i = 0; i < names.size(); i++) {
            Edge length = t.e.applyTo(lengths, "Gather", t.e.longs(i));
            t.sizes.define(names.get(i), length);
            t.e.require(t.e.apply("LessOrEqual", t.e.number(length, 0), length), "needs 0 <= " + names.get(i));
        }
        return List.of();
    }

    static Port scalar(Edge edge) {
        return new Port("", edge, List.of());
    }

    private static List<Shaped> branch(Translator t, Control.If branch, List<Edge> operands) {
        List<OnnxBlock> blocks = Lists.map(branch.bodies(), graph -> {
            Translator body = t.inner();
            List<Edge> outputs = call(body, graph, operands.subList(1, operands.size()));
            return body.e.finish(List.of(), ports(outputs, branch.types()));
        });
        Map<String, Object> attributes = Map.of("then_branch", blocks.get(0), "else_branch", blocks.get(1));
        List<DType> types = Lists.map(branch.types(), TensorType::dtype);
        return learnt(t, t.e.emitAll("If", attributes, operands.subList(0, 1), types), branch.types());
    }

    private static List<Shaped> loop(Translator t, Control.While loop, Node node, List<Edge> operands) {
        List<TensorType> carriedTypes = loop.carriedOf(loop.types());
        List<TensorType> rowTypes = Lists.map(loop.stackedOf(loop.types()), TensorType::row);
        Translator body = t.inner();
        Edge round = new Edge(DType.I64);
        Edge condition = new Edge(DType.BOOL);
        List<Edge> carried = Lists.map(carriedTypes, type -> new Edge(type.dtype()));
        learnt(body, carried, carriedTypes);
        List<Edge> rows = Lists.map(loop.slicedOf(operands), x -> body.e.applyTo(x, "Gather", round));
        List<Edge> outputs =
                call(body, loop.body(), Lists.concat(Lists.concat(carried, rows), loop.capturedOf(operands)));

        // The count of rounds is carried last, as a loop that stacks nothing would not show it.
        List<Port> taken = new ArrayList<>(List.of(scalar(round), scalar(condition)));
        taken.addAll(ports(carried, carriedTypes));
        taken.add(scalar(new Edge(DType.I64)));
        List<Port> given = new ArrayList<>(List.of(scalar(loop.isConditional() ? outputs.get(0) : condition)));
        given.addAll(ports(loop.carriedOf(outputs), carriedTypes));
        given.add(scalar(body.e.apply("Add", round, 1)));
        given.addAll(ports(loop.stackedOf(outputs), rowTypes));

        List<Edge> inputs = new ArrayList<>();
        inputs.add(loop.limit().equals(Control.While.NO_LIMIT) ? Edge.ABSENT : t.sizes.scalar(loop.limit()));
        inputs.add(loop.isConditional() ? operands.get(0) : t.e.constant(NdArray.scalar(true)));
        inputs.addAll(loop.carriedOf(operands));
        inputs.add(t.sizes.scalar(Size.ZERO));
        List<DType> types =
                Lists.map(given.subList(1, given.size()), port -> port.edge().dtype());
        List<Edge> results =
                new ArrayList<>(t.e.emitAll("Loop", Map.of("body", body.e.finish(taken, given)), inputs, types));
        Edge rounds = results.remove(loop.carried());
        if (loop.counter() != null) {
            t.sizes.define(loop.counter(), rounds);
        }
        learnt(t, results, loop.types());
        // After no round a runtime does not know the dynamic lengths of a row.
        return IntStream.range(0, results.size())
                .mapToObj(i -> {
                    List<Size> shape = node.results().get(i).shape();
                    return new Shaped(
                            i < loop.carried() ? results.get(i) : t.sizes.reshape(results.get(i), shape), shape);
                })
                .toList();
    }

    private static List<Edge> call(Translator body, IrGraph graph, List<Edge> arguments) {
        Map<String, Edge> byName = new HashMap<>();
        graph.inputTypes().keySet().forEach(name -> byName.put(name, arguments.get(byName.size())));
        return body.translate(graph, byName);
    }

    private static List<Port> ports(List<Edge> edges, List<TensorType> types) {
        return IntStream.range(0, edges.size())
                .mapToObj(i -> new Port("", edges.get(i), types.get(i).shape()))
                .toList();
    }

    /** Pairs edges with their shapes, and reads the new sizes among those from them. */
    private static List<Shaped> learnt(Translator t, List<Edge> edges, List<TensorType> types) {
        List<Shaped> values = Lists.map(ports(edges, types), port -> new Shaped(port.edge(), port.shape()));
        values.forEach(value -> t.sizes.learn(value.edge(), value.shape()));
        return values;
    }
}
