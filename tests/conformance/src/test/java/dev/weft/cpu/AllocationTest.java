package dev.weft.cpu;

import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.ScanStep;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.Conformance;
import dev.weft.conformance.catalog.Catalog;
import dev.weft.conformance.catalog.Operands;
import dev.weft.conformance.catalog.Operation;
import dev.weft.conformance.random.Values;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.plan.Lowering;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Warm kernels allocate nothing, and give the bits that they gave cold. A vector operation that the JIT has no
 * instruction for, or a method too large for it, shows here as tens of bytes for each element. A seeded sample of
 * operations runs unless the run is exhaustive.
 */
@Order(1) // Once other tests have forced other widths, JDK 17 boxes vectors that it otherwise would not.
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<Long> LENGTHS = List.of(2L, 3L, 83L);
    private static final int SAMPLE = 12;

    /** Less than two boxed vectors. */
    private static final long BYTES_PER_RUN = 128;

    /** Several times the calls after which HotSpot optimises a method. Only a failure makes them all. */
    private static final int MOST_RUNS = 40_000;

    private static final int RUNS_PER_ROUND = 200;
    private static final int VECTOR_BITS = CpuOptions.defaults().vectorBits();

    /** The width is forced, as kernels this small would otherwise be scalar. */
    private static final Device DEVICE =
            Device.of(new CpuBackend(CpuOptions.defaults().withThreads(1).withVectorBits(VECTOR_BITS)));

    @Test
    void aChainOfTwoHundredTanhStaysVectorised() {
        assumeTrue(VECTOR_BITS > 0, "needs a processor with vectors");
        Graph graph = new Graph();
        Tensor y = graph.input("x", F32, 128);
        for (int i = 0; i < 200; i++) {
            y = y.tanh();
        }
        graph.output("y", y);
        Map<String, NdArray> inputs = RandomInputs.of(graph);
        assertThat(sources(graph)).singleElement(STRING).contains("FloatVector");
        assertSettles(graph, inputs);
    }

    @Test
    void aFunctionThatCannotBeDividedLeavesOtherStagesLong() {
        assumeTrue(VECTOR_BITS > 0, "needs a processor with vectors");
        Graph graph = new Graph();
        Tensor y = graph.input("x", DType.F64, 128).sin();
        for (int i = 0; i < 6; i++) {
            y = y.square().add(i + 0.5);
        }
        graph.output("y", y);
        assertThat(sources(graph)).singleElement(STRING).contains("vectors0(").doesNotContain("vectors2(");
    }

    @Test
    void transposesAndSheetsAndIntegerTilesStayInRegisters() {
        Graph graph = new Graph();
        Tensor x = graph.input("x", F32, 40, 48);
        graph.output("turned", x.transpose().add(graph.input("y", F32, 48, 40)));
        graph.output("biased", x.add(graph.input("bias", F32, 48)));
        graph.output("product", x.cast(DType.I32).matmul(x.cast(DType.I32).transpose()));
        assertSettles(graph, RandomInputs.of(graph));
    }

    @Test
    void roundsAllocateNothingEvenIfTheirSizesChange() {
        Graph graph = new Graph();
        Tensor first = graph.input("first", F32, 1);
        Tensor all = graph.scan(
                        first,
                        graph.input("xs", F32, 6, 1),
                        (seen, x) -> new ScanStep<>(
                                graph.cond(x.gt(0), () -> Tensor.concat(0, seen, x), seen::neg), List.of()))
                .carried();
        graph.output("y", all.sum());
        assertSettles(graph, RandomInputs.of(graph));
    }

    /** One row streams the codes and nine have them widened, and each type spoils the JIT's guesses for the next. */
    @Test
    void narrowWeightsAreDecodedInRegisters() {
        assumeTrue(VECTOR_BITS > 0, "needs a processor with vectors");
        Graph graph = new Graph();
        for (int rows : List.of(1, 9)) {
            Tensor x = graph.input("x" + rows, F32, rows, 16);
            for (DType type : List.of(DType.I8, DType.F16)) {
                NdArray codes = Values.SMALL.draw(new SplittableRandom(rows), type, 16, 64);
                graph.output(type + "" + rows, x.matmul(graph.constant(codes).cast(F32)));
            }
        }
        assertSettles(graph, RandomInputs.of(graph));
    }

    /**
     * Products of many types make the JIT's guesses in the Vector API fail, after which it inlines less. The others have
     * long stages, carried sums or several short stages. A low {@code -XX:PerMethodTrapLimit} makes that state certain.
     */
    @Test
    void kernelsStayUnboxedOnceTheJitDistrustsItsGuesses() {
        for (String name : List.of("matmul", "einsum", "tanh", "var", "logSoftmax", "attention")) {
            Operation operation = Catalog.all().stream()
                    .filter(candidate -> candidate.name().equals(name))
                    .findFirst()
                    .orElseThrow();
            Stream.of(DType.I16, DType.I64, DType.F16, F32, DType.F64)
                    .filter(operation::supports)
                    .forEach(type -> check(operation, type));
        }
    }

    @TestFactory
    Stream<DynamicTest> operations() {
        List<DynamicTest> tests = new ArrayList<>();
        for (Operation operation : Catalog.all()) {
            for (DType type : DType.values()) {
                if (operation.supports(type)) {
                    tests.add(DynamicTest.dynamicTest(operation.name() + " on " + type, () -> check(operation, type)));
                }
            }
        }
        return Boolean.getBoolean(Conformance.EXHAUSTIVE)
                ? tests.stream()
                : new SplittableRandom(Long.getLong(Conformance.SEED, 1))
                        .ints(SAMPLE, 0, tests.size())
                        .mapToObj(tests::get);
    }

    private static List<String> sources(Graph graph) {
        return Lowering.of((IrGraph) graph.source()).steps().stream()
                .map(step -> DEVICE.backend().source(step.kernel()).text())
                .toList();
    }

    private static void check(Operation operation, DType type) {
        Graph graph = new Graph();
        SplittableRandom random = new SplittableRandom(1);
        Map<String, NdArray> inputs = new HashMap<>();
        Operands operands = new Operands(graph, type, type.ordinal(), LENGTHS, request -> {
            String name = "x" + request.ordinal();
            inputs.put(
                    name,
                    request.indexBound() > 0
                            ? Values.indices(random, request.type(), request.indexBound(), request.lengths())
                            : Values.ORDINARY.draw(random, request.type(), request.lengths()));
            return graph.input(name, request.type(), request.lengths());
        });
        graph.output("y", operation.recipe().apply(operands));
        assertThatCode(() -> assertSettles(graph, inputs))
                .as("%s on %s", operation.name(), type)
                .doesNotThrowAnyException();
    }

    private static void assertSettles(Graph graph, Map<String, NdArray> inputs) {
        try (Program program = graph.compile(DEVICE)) {
            Map<String, NdArray> cold = program.run(inputs);
            Map<String, NdArray> outputs = program.allocateOutputs(inputs);
            long allocated = Long.MAX_VALUE;
            for (int run = 1; run <= MOST_RUNS && allocated > BYTES_PER_RUN; run++) {
                long before = THREADS.getCurrentThreadAllocatedBytes();
                program.runInto(inputs, outputs);
                allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
                if (run % RUNS_PER_ROUND == 0) {
                    Jit.awaitIdle();
                }
            }
            assertThat(allocated).as("bytes allocated by a warm run").isLessThanOrEqualTo(BYTES_PER_RUN);
            program.setRandomStep(0);
            assertThat(program.run(inputs)).as("the warm results").isEqualTo(cold);
        }
    }
}
