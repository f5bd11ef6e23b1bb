package dev.weft.cpu.internal.forest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Seeded forests give the interpreter's bits, whatever the method, the batch and the threads. */
class ForestTest {
    private static final int FORESTS = Integer.getInteger("weft.forests", 60);
    private static final int[] LEAVES = {1, 2, 7, 31, 64, 256, 257, 700};

    @Test
    void randomForestsAgreeWithTheInterpreter() {
        Set<String> reached = new HashSet<>();
        for (int seed = 0; seed < FORESTS; seed++) {
            Random random = new Random(seed);
            RandomForest forest = new RandomForest(
                    random, random.nextInt(40), LEAVES[seed % LEAVES.length], 1 + random.nextInt(9), seed % 3 != 0);
            DType type = random.nextBoolean() ? DType.F32 : DType.F64;
            int threads = 1 + random.nextInt(3);
            int[] batches = {0, 1, 2 + random.nextInt(30), 64 * threads, 200 + random.nextInt(1400)};
            assertAgreement(forest, type, threads, batches);
            Scorers scorers = scorers(forest, type);
            for (int rows : batches) {
                reached.add(scorers.forRows(rows / threads).getClass().getSimpleName() + " " + type);
            }
        }
        assertThat(reached).containsExactlyInAnyOrder("Walker f32", "Walker f64", "Sieve f32", "Sieve f64");
    }

    @Test
    void ranksFloatsWhereAWordHasNoRoomForTheirBits() {
        RandomForest forest = new RandomForest(new Random(1), 120, 1500, 20_000, false);
        assertThat(new PackedTrees(Forest.of(forest.words), false, 1).keys).isInstanceOf(Keys.OfRanks.class);
        assertAgreement(forest, DType.F32, 2, 1, 19);
    }

    @Test
    void damagedWordsAreRefusedOrStillAForest() {
        Random random = new Random(1);
        RandomForest forest = new RandomForest(random, 3, 5, 4, true);
        Map<String, NdArray> inputs = Map.of("rows", forest.rows(DType.F32, 100));
        int refused = 0;
        for (int round = 0; round < 200; round++) {
            long[] words = forest.words.clone();
            words[random.nextInt(words.length)] ^= 1L << (32 * random.nextInt(2) + random.nextInt(4));
            IrGraph graph = graph(words, forest, DType.F32);
            try (Program program = Program.compile(graph, Device.cpu(), 0)) {
                assertThat(program.run(inputs)).isEqualTo(Interpreter.run(graph, inputs));
            } catch (InvalidInputException e) {
                assertThatThrownBy(() -> Interpreter.run(graph, inputs)).hasMessageContaining("trees are malformed");
                refused++;
            }
        }
        assertThat(refused).isBetween(20, 180);
    }

    private static void assertAgreement(RandomForest forest, DType type, int threads, int... batches) {
        IrGraph graph = graph(forest.words, forest, type);
        CpuOptions options = CpuOptions.defaults().withThreads(threads).withWorkPerThread(1);
        try (Program program = Program.compile(graph, Device.of(new CpuBackend(options)), 0)) {
            for (int rows : batches) {
                Map<String, NdArray> inputs = Map.of("rows", forest.rows(type, rows));
                assertThat(program.run(inputs).get("votes").toDoubleArray())
                        .isEqualTo(Interpreter.run(graph, inputs).get("votes").toDoubleArray());
            }
        }
    }

    private static Scorers scorers(RandomForest forest, DType type) {
        return new Scorers(new ConstantData(DType.I64, forest.words), Forest.of(forest.words), type == DType.F64);
    }

    private static IrGraph graph(long[] words, RandomForest like, DType type) {
        GraphBuilder b = new GraphBuilder();
        Node rows = b.input("rows", type, List.of(Size.symbol("n"), Size.of(like.features)));
        List<Node> votes = b.routine(
                RoutineKind.FOREST,
                Map.of(Forest.COLUMNS, Size.of(like.columns)),
                List.of(rows, b.constant(NdArray.of(words, words.length))));
        return b.build(Map.of("votes", votes.get(0)), Map.of());
    }
}
