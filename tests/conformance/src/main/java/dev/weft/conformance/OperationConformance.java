package dev.weft.conformance;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.catalog.Catalog;
import dev.weft.conformance.catalog.Operands;
import dev.weft.conformance.catalog.Operation;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.Values;
import dev.weft.internal.graph.IrGraph;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs each operation on each type that it supports, contiguous and through views, with small, ordinary and extreme
 * values. One graph holds a whole family. Sizes and variants rotate among the types, and the exhaustive form takes more
 * turns.
 */
public abstract class OperationConformance extends Conformance {
    /** The last length passes a whole number of vectors of any width, and leaves a tail. */
    private static final List<List<Long>> LENGTHS = List.of(
            List.of(2L, 3L, 37L),
            List.of(3L, 5L, 19L),
            List.of(2L, 3L, 67L),
            List.of(5L, 7L, 17L),
            List.of(2L, 9L, 33L));

    private static final int EXHAUSTIVE_TURNS = 12;

    @TestFactory
    List<DynamicTest> agreesWithTheReference() {
        Map<String, List<Operation>> families = Catalog.all().stream()
                .collect(Collectors.groupingBy(Operation::family, LinkedHashMap::new, Collectors.toList()));
        List<DynamicTest> tests = new ArrayList<>();
        for (int turn = 0; turn < (isExhaustive() ? EXHAUSTIVE_TURNS : 1); turn++) {
            for (DType type : DType.values()) {
                int variant = turn + type.ordinal() + Math.floorMod(seed(), 60);
                families.forEach((family, members) -> {
                    List<Operation> supported = members.stream()
                            .filter(member -> member.supports(type))
                            .toList();
                    for (boolean viewed : new boolean[] {false, true}) {
                        String name =
                                family + " on " + type + (viewed ? " through views" : "") + ", variant " + variant;
                        if (!supported.isEmpty() && isChosen(name)) {
                            tests.add(DynamicTest.dynamicTest(
                                    name, () -> check(name, new Case(type, variant, viewed).trial(supported))));
                        }
                    }
                });
            }
        }
        return tests;
    }

    protected void check(String name, GraphTrial trial) {
        assertAgrees(name, trial, device());
    }

    /** One graph, with the inputs that its operations ask for. Operations that ask for the same one share it. */
    private static final class Case {
        private final Graph graph = new Graph();
        private final Map<Operands.Request, Tensor> operands = new HashMap<>();
        private final Map<String, BiFunction<Values, SplittableRandom, NdArray>> fillers = new LinkedHashMap<>();
        private final DType type;
        private final int variant;
        private final boolean viewed;
        private final List<Long> lengths;

        Case(DType type, int variant, boolean viewed) {
            this.type = type;
            this.variant = variant + (viewed ? 1 : 0);
            this.viewed = viewed;
            lengths = LENGTHS.get((variant + variant / LENGTHS.size()) % LENGTHS.size());
        }

        GraphTrial trial(List<Operation> operations) {
            for (Operation operation : operations) {
                Operands given = new Operands(
                        graph, type, variant, lengths, request -> operands.computeIfAbsent(request, this::declare));
                graph.output(operation.name(), operation.recipe().apply(given));
            }
            SplittableRandom random = new SplittableRandom(seed() + variant);
            List<GraphTrial.Run> runs = new ArrayList<>();
            for (Values values : Values.values()) {
                Map<String, NdArray> inputs = new HashMap<>();
                fillers.forEach((name, filler) -> inputs.put(name, filler.apply(values, random)));
                runs.add(new GraphTrial.Run(inputs, Map.of()));
            }
            return new GraphTrial((IrGraph) graph.source(), variant, runs);
        }

        /** A viewed operand has a dynamic length, and is stored flipped and with gaps, or else transposed. */
        private Tensor declare(Operands.Request request) {
            String name = "x" + fillers.size();
            boolean transposed = viewed && (variant + request.ordinal()) % 2 == 0;
            List<Long> stored = new ArrayList<>(request.shape());
            if (transposed) {
                Collections.reverse(stored);
            }
            boolean gaps = viewed && !transposed;
            List<Dim<?>> dims = new ArrayList<>();
            stored.forEach(
                    length -> dims.add(viewed && length.equals(lengths.get(2)) ? Dim.dynamic("n") : Dim.of(length)));
            if (gaps) {
                stored.add(2L);
                dims.add(Dim.of(2));
            }
            long[] shape = stored.stream().mapToLong(Long::longValue).toArray();
            fillers.put(
                    name,
                    (values, random) -> request.indexBound() > 0
                            ? Values.indices(random, request.type(), request.indexBound(), shape)
                            : values.draw(random, request.type(), shape));
            Tensor input = graph.input(name, request.type(), Shape.of(dims));
            return transposed ? input.transpose() : gaps ? input.select(-1, 1).flip() : input;
        }
    }
}
