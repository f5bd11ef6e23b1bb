package dev.weft.benchmarks.work;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.NdArray;
import dev.weft.optim.Adam;
import dev.weft.optim.Sgd;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A step of matrix factorisation, which looks up both ids of each pair in one table. The steps go round many batches, so that a
 * large table's rows are not in the caches. What is compared is the loss over the first steps, all on one batch.
 */
public final class TableStep implements Problem {
    public static final List<BenchmarkRow> SGD = rows("sgd", "Sgd", false);
    public static final List<BenchmarkRow> LAZY_ADAM = rows("adam", "lazy Adam", true);

    private static final int WIDTH = 64;
    private static final int PAIRS = 256;
    private static final int BATCHES = 2048;
    private static final int CHECKED_STEPS = 3;
    private static final double SGD_RATE = 1;
    private static final double ADAM_RATE = 1e-2;

    private final boolean adam;
    private final NdArray table;
    private final NdArray ids;
    private final NdArray ratings;

    private TableStep(boolean adam, int rows) {
        RandomArrays random = new RandomArrays();
        this.adam = adam;
        this.table = random.uniform(F32, 0.5, rows, WIDTH);
        this.ids = random.integers(I32, rows, BATCHES, 2, PAIRS);
        this.ratings = random.uniform(F32, 1, PAIRS);
    }

    private static List<BenchmarkRow> rows(String id, String title, boolean adam) {
        return Stream.of(3, 6)
                .map(power -> new BenchmarkRow(
                        "table-" + id + "-1e" + power,
                        RowGroup.TRAINING,
                        title + " step, table of 10^" + power + " rows",
                        1,
                        0,
                        () -> new TableStep(adam, (int) Math.pow(10, power))))
                .toList();
    }

    @Override
    public Map<String, NdArray> arrays() {
        return Map.of("table", table, "ids", ids, "ratings", ratings);
    }

    @Override
    public ReadyWork onWeft(int threads) {
        State<Tensor> state = State.of("table", table);
        Graph g = new Graph();
        Tensor vectors = g.read(state).gather(0, g.input("ids", I32, 2, PAIRS));
        Tensor0 loss = Losses.mse(vectors.select(0, 0).mul(vectors.select(0, 1)).sum(1), g.constant(ratings));
        (adam ? new Adam(ADAM_RATE).lazy() : new Sgd(SGD_RATE))
                .build(Map.of("table", state))
                .minimize(loss);
        g.output("loss", loss);
        int[] all = (int[]) ids.data();
        List<Map<String, NdArray>> batches = IntStream.range(0, BATCHES)
                .mapToObj(i -> Arrays.copyOfRange(all, i * 2 * PAIRS, (i + 1) * 2 * PAIRS))
                .map(some -> Map.of("ids", NdArray.of(some, 2, PAIRS)))
                .toList();
        return new Steps(g.compile(Device.cpu().threads(threads).requireVectors()), batches);
    }

    private static final class Steps implements ReadyWork {
        private final Program program;
        private final List<Map<String, NdArray>> batches;
        private final Map<String, NdArray> outputs;
        private int next;

        Steps(Program program, List<Map<String, NdArray>> batches) {
            this.program = program;
            this.batches = batches;
            this.outputs = program.allocateOutputs(batches.get(0));
        }

        @Override
        public NdArray check() {
            double[] losses = new double[CHECKED_STEPS];
            Arrays.setAll(
                    losses,
                    step -> Objects.requireNonNull(program.run(batches.get(0)).get("loss"))
                            .getDouble(0));
            return NdArray.of(losses, losses.length);
        }

        @Override
        public void warmUp() {
            program.warmUp(batches.get(0));
        }

        @Override
        public void run() {
            program.runInto(batches.get(next), outputs);
            next = (next + 1) % batches.size();
        }

        @Override
        public void close() {
            program.close();
        }
    }
}
