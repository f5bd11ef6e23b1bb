package dev.weft.conformance;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.ProgramStatistics;
import dev.weft.ScanStep;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.Values;
import dev.weft.error.BadRequestException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Branches, loops and sizes from data: their values, what they refuse, and what they leave alone when they do. */
public abstract class ControlFlowConformance extends Conformance {
    private final Graph g = new Graph();

    private record Collatz(Tensor0 number, Tensor0 steps) {}

    @Test
    void aLoopRunsAsOftenAsTheDataSay() {
        Collatz end = g.whileLoop(
                new Collatz(g.input("start", I64), g.scalar(I64, 0)),
                now -> now.number().gt(1),
                now -> new Collatz(
                        g.cond(
                                now.number().mod(2).eq(0),
                                () -> now.number().div(2),
                                () -> now.number().mul(3).add(1)),
                        now.steps().add(1)));
        g.output("steps", end.steps());
        try (Program program = g.compile(device())) {
            assertThat(LongStream.of(1, 6, 27, 2)
                            .map(start -> longs(program, "steps", Map.of("start", NdArray.scalar(start)))[0]))
                    .containsExactly(0L, 8L, 111L, 1L);
            assertThat(program.statistics().compilations()).isOne();
        }
    }

    @Test
    void aScanAgreesWithItsStepsWrittenOutAtEveryLength() {
        SplittableRandom random = new SplittableRandom(seed());
        NdArray weights = NdArray.of(random.doubles(40 * 40, -0.2, 0.2).toArray(), 40, 40);
        BinaryOperator<Tensor> cell =
                (h, x) -> h.matmul(h.graph().constant(weights).cast(F32).transpose())
                        .add(x)
                        .tanh();
        Tensor xs = g.input("xs", F32, Shape.of(Dim.dynamic("t"), Dim.of(3), Dim.of(40)));
        ScanStep<Tensor, Tensor> all = g.scan(g.zeros(F32, 3, 40), xs, (h, x) -> {
            Tensor next = cell.apply(h, x);
            return new ScanStep<>(next, next.sum(1));
        });
        g.output("y", Tensor.concat(0, all.carried().flatten(), all.output().flatten()));
        try (Program program = g.compile(device())) {
            for (int steps : new int[] {5, 0, 1, 12}) {
                NdArray values = Values.ORDINARY.draw(random, F32, steps, 3, 40);
                Graph unrolled = new Graph();
                List<Tensor> pieces = new ArrayList<>(List.of(unrolled.zeros(F32, 120)));
                for (int t = 0; t < steps; t++) {
                    Tensor next = cell.apply(
                            pieces.get(0).reshape(3, 40),
                            unrolled.constant(values).select(0, t));
                    pieces.set(0, next.flatten());
                    pieces.add(next.sum(1));
                }
                unrolled.output("y", Tensor.concat(0, pieces));
                assertThat(output(program.run(Map.of("xs", values)), "y").toDoubleArray())
                        .containsExactly(
                                output(Interpreter.run((IrGraph) unrolled.source(), Map.of()), "y")
                                        .toDoubleArray(),
                                within(1e-4));
            }
        }
    }

    @Test
    void aCarriedValueMayGrowOrShrink() {
        Tensor limit = g.input("limit", I64).untyped();
        Tensor fibonacci = g.whileLoop(
                g.ones(I64, 2),
                all -> all.max().lt(limit),
                all -> Tensor.concat(0, all, all.flip(0).slice(0, 0, 2).sum(0, true)));
        g.output("grown", fibonacci);
        g.output(
                "shrunk",
                g.whileLoop(fibonacci, rest -> rest.min().lt(8), rest -> rest.slice(0, Dim.of(1), rest.dim(0))));
        try (Program program = g.compile(device())) {
            Map<String, NdArray> inputs = Map.of("limit", NdArray.scalar(30L));
            assertThat(longs(program, "grown", inputs)).containsExactly(1, 1, 2, 3, 5, 8, 13, 21, 34);
            assertThat(longs(program, "shrunk", inputs)).containsExactly(8, 13, 21, 34);
            assertThat(longs(program, "shrunk", Map.of("limit", NdArray.scalar(7L))))
                    .containsExactly(8);
        }
    }

    @Test
    void onlyTheBranchThatIsTakenCanFailAndThenNoStateChanges() {
        State<Tensor> total = State.of("total", NdArray.scalar(0L));
        Tensor x = g.input("x", I64, Shape.of(Dim.dynamic("n")));
        Tensor at = g.input("at", I64, 1);
        Tensor y = g.cond(
                g.input("look", BOOL),
                () -> x.gather(0, at),
                () -> x.reshape(2, 2).sum(0));
        g.assign(total, g.read(total).add(y.sum()));
        g.output("y", y);
        try (Program program = g.compile(device())) {
            NdArray three = NdArray.of(new long[] {1, 2, 3}, 3);
            NdArray four = NdArray.of(new long[] {1, 2, 3, 4}, 4);
            NdArray last = NdArray.of(new long[] {-1}, 1);
            NdArray beyond = NdArray.of(new long[] {9}, 1);
            assertThat(longs(program, "y", Map.of("x", three, "at", last, "look", NdArray.scalar(true))))
                    .containsExactly(3);
            assertThat(longs(program, "y", Map.of("x", four, "at", beyond, "look", NdArray.scalar(false))))
                    .containsExactly(4, 6);
            assertThatThrownBy(() -> program.run(Map.of("x", four, "at", beyond, "look", NdArray.scalar(true))))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContaining("index 9 is out of range for an axis of size 4");
            assertThatThrownBy(() -> program.run(Map.of("x", three, "at", last, "look", NdArray.scalar(false))))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContainingAll("reshape", "n is 3");
            assertThat(total.snapshot().getLong(0)).isEqualTo(13);
        }
    }

    @Test
    void anIndexIsCheckedInEveryRoundAndInNoOther() {
        Tensor table = g.input("table", I64, 4);
        Tensor fixed = g.input("fixed", I64).untyped();
        Tensor ids = g.input("ids", I64, Shape.of(Dim.dynamic("t")));
        g.output(
                "sum",
                g.scan(
                                g.scalar(I64, 0).untyped(),
                                ids,
                                (sum, id) -> new ScanStep<>(
                                        sum.add(table.gather(0, id)).add(table.gather(0, fixed)), List.of()))
                        .carried());
        try (Program program = g.compile(device())) {
            BiFunction<Long, long[], long[]> run = (one, many) -> longs(
                    program,
                    "sum",
                    Map.of(
                            "table",
                            NdArray.of(new long[] {1, 10, 100, 1000}, 4),
                            "fixed",
                            NdArray.scalar(one),
                            "ids",
                            NdArray.of(many, many.length)));
            assertThat(run.apply(0L, new long[] {3, 1, -1})).containsExactly(2013);
            assertThat(run.apply(7L, new long[] {})).containsExactly(0);
            assertThatThrownBy(() -> run.apply(0L, new long[] {0, 4, 0}))
                    .hasMessageContaining("index 4 is out of range");
        }
    }

    @Test
    void eachRoundDrawsItsOwnNumbersAndTheGradientSeesTheSame() {
        Tensor xs = g.input("xs", F32, 3, 64);
        Tensor dropped = g.scan(List.of(), xs, (none, x) -> new ScanStep<>(none, x.dropout(0.5)))
                .output();
        g.output("y", dropped);
        g.output("gradient", g.grad(dropped.sum(), xs));
        float[] ones = new float[3 * 64];
        Arrays.fill(ones, 1);
        Map<String, NdArray> inputs = Map.of("xs", NdArray.of(ones, 3, 64));
        try (Program program = g.compile(device())) {
            Map<String, NdArray> first = program.run(inputs);
            assertThat(first).isEqualTo(Interpreter.run((IrGraph) g.source(), inputs));
            assertThat(first.get("gradient")).isEqualTo(first.get("y"));
            double[] masks = output(first, "y").toDoubleArray();
            assertThat(Arrays.copyOfRange(masks, 0, 64)).isNotEqualTo(Arrays.copyOfRange(masks, 64, 128));
            assertThat(program.run(inputs)).isNotEqualTo(first);
        }
    }

    @Test
    void anEndlessLoopEndsAtAnInterrupt() throws InterruptedException {
        Tensor end = g.input("end", I64).untyped();
        g.output("y", g.whileLoop(g.scalar(I64, 0).untyped(), count -> count.ne(end), count -> count.add(2)));
        try (Program program = g.compile(device())) {
            assertThat(longs(program, "y", Map.of("end", NdArray.scalar(6L)))).containsExactly(6);
            CompletableFuture<Boolean> flagWhenCancelled = new CompletableFuture<>();
            Thread runner = new Thread(() -> {
                try {
                    program.run(Map.of("end", NdArray.scalar(1L)));
                } catch (CancellationException e) {
                    flagWhenCancelled.complete(Thread.currentThread().isInterrupted());
                }
            });
            runner.start();
            runner.join(50);
            runner.interrupt();
            runner.join();
            assertThat(flagWhenCancelled).isCompletedWithValue(true);
            assertThat(longs(program, "y", Map.of("end", NdArray.scalar(4L)))).containsExactly(4);
        }
    }

    @Test
    void aSizeFromDataMustBeSoundAndRowsMustAgree() {
        GraphBuilder b = new GraphBuilder();
        Node lengths = b.input("lengths", I64, List.of(Size.of(2)));
        Node x = b.constant(NdArray.of(new long[] {5, 6, 7}, 3));
        Loop.Results rows = new Loop(b, List.of())
                .atMost(Size.of(2))
                .slicing(List.of(lengths))
                .record(round -> new Loop.Next(
                        null,
                        List.of(),
                        List.of(b.slice(
                                x, 0, Size.ZERO, 1, b.readSize(round.slices().get(0), "length")))));
        try (Program program =
                Program.compile(b.build(Map.of("y", rows.stacked().get(0)), Map.of()), device(), 0)) {
            BiFunction<Long, Long, Map<String, NdArray>> inputs =
                    (first, second) -> Map.of("lengths", NdArray.of(new long[] {first, second}, 2));
            assertThat(program.run(inputs.apply(2L, 2L))).containsEntry("y", NdArray.of(new long[] {5, 6, 5, 6}, 2, 2));
            assertThatThrownBy(() -> program.run(inputs.apply(2L, 1L))).hasMessageContaining("cannot be stacked");
            assertThatThrownBy(() -> program.run(inputs.apply(-1L, -1L))).hasMessageContaining("cannot be negative");
            assertThatThrownBy(() -> program.run(inputs.apply(4L, 4L)))
                    .hasMessageContainingAll("slice", "length#1 is 4");
            Map<String, NdArray> outputs = program.allocateOutputs(inputs.apply(1L, 1L));
            assertThatThrownBy(() -> program.runInto(inputs.apply(3L, 3L), outputs))
                    .hasMessageContaining("needs i64[2, 3]");
            program.runInto(inputs.apply(1L, 1L), outputs);
            assertThat(outputs).containsEntry("y", NdArray.of(new long[] {5, 5}, 2, 1));
        }
    }

    @Test
    void aProfileCountsRoundsAndSkipsTheBranchNotTaken() {
        Tensor xs = g.input("xs", F32, 7, 5);
        g.output(
                "y",
                g.cond(
                        g.input("scan", BOOL),
                        () -> g.scan(
                                        g.zeros(F32, 5),
                                        xs,
                                        (sum, x) -> new ScanStep<>(sum.add(x).exp(), List.of()))
                                .carried(),
                        () -> xs.sum(0)));
        try (Program program = g.compile(device())) {
            assertThat(program.profile(Map.of("xs", NdArray.zeros(F32, 7, 5), "scan", NdArray.scalar(true))))
                    .extracting(launch -> launch.shape() + " x" + launch.repeats())
                    .containsExactly("pointwise x7", "row x0");
            ProgramStatistics statistics = program.statistics();
            assertThat(statistics.interpretedKernels() + statistics.generatedKernels())
                    .isEqualTo(2);
        }
    }

    private static long[] longs(Program program, String name, Map<String, NdArray> inputs) {
        return output(program.run(inputs), name).toLongArray();
    }

    private static NdArray output(Map<String, NdArray> results, String name) {
        return Objects.requireNonNull(results.get(name));
    }
}
