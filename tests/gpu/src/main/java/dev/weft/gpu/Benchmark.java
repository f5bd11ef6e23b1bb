package dev.weft.gpu;

import dev.weft.AttentionOptions;
import dev.weft.Device;
import dev.weft.KeyValueCache;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.DoubleStream;

/**
 * Times Weft on the first GPU, and prints a line for each workload: its name, the median milliseconds and some of its
 * results, which {@code peers.py} checks against PyTorch's. With {@code --quick} the sizes are tiny.
 */
public final class Benchmark {
    private static final int SAMPLES = 64;
    private static final int REPEATS = 10;

    private final boolean quick;
    private final int rounds;
    private final EventTimer timer = new EventTimer(Device.cuda(0).backend(), REPEATS);

    private Benchmark(boolean quick) {
        this.quick = quick;
        this.rounds = quick ? 1 : 5;
    }

    public static void main(String[] arguments) {
        new Benchmark(List.of(arguments).contains("--quick")).run();
    }

    private void run() {
        long rows = quick ? 48 : 32_768;
        long columns = quick ? 64 : 1024;
        long side = quick ? 64 : 4096;
        long[] heads = quick ? new long[] {1, 2, 40, 16} : new long[] {4, 16, 2048, 64};
        Encoder encoder = quick ? new Encoder(1, 32, 4) : new Encoder(6, 384, 12);
        report("encoder", work -> encoder.apply(work, 1, quick ? 8 : 128), Benchmark::wholeRunMillis);
        reportDecoding(quick ? new DecoderLayers(1, 64, 4) : new DecoderLayers(4, 2048, 32), quick ? 8 : 2000);

        Map<String, Function<GpuWorkload, Tensor>> kernels = new LinkedHashMap<>();
        kernels.put(
                "chain",
                work -> work.input(rows, columns).mul(2.0).add(1.0).tanh().square());
        kernels.put(
                "bias + GELU",
                work -> work.input(rows, columns).add(work.input(columns)).gelu());
        kernels.put("softmax", work -> work.input(rows, columns).softmax(1));
        kernels.put(
                "add + layer norm",
                work -> Encoder.normalize(work.input(rows, columns).add(work.input(rows, columns))));
        kernels.put("sum of columns", work -> work.input(rows, columns).sum(0));
        kernels.put("cumsum", work -> work.input(rows, columns).cumsum(1));
        kernels.put(
                "transpose + add", work -> work.input(columns, rows).transpose().add(work.input(rows, columns)));
        for (DType type : List.of(DType.F32, DType.BF16)) {
            kernels.put("GEMM " + type, work -> work.input(type, side, side).matmul(work.input(type, side, side)));
            kernels.put(
                    "causal attention " + type,
                    work -> work.input(type, heads)
                            .attention(
                                    work.input(type, heads),
                                    work.input(type, heads),
                                    AttentionOptions.defaults().causal()));
        }
        kernels.forEach(
                (name, recipe) -> report(name, recipe, (program, work) -> timer.millisPerRun(program, work.inputs)));
    }

    private void reportDecoding(DecoderLayers decoder, int cached) {
        GpuWorkload work = new GpuWorkload(made -> decoder.apply(made, cached + 1));
        work.inputs.putAll(DecoderLayers.tokens(cached, cached + 1));
        try (Program program = work.graph.compile(Device.of(timer));
                KeyValueCache cache = decoder.layout.newCache()) {
            cache.reserve(cached + 1);
            program.with(cache).run(DecoderLayers.tokens(0, cached));
            print("decoding step", program.with(cache), work, Benchmark::wholeRunMillis);
        }
    }

    /** Times a call as its caller sees it, with the transfers of input and output. */
    private static double wholeRunMillis(Program program, GpuWorkload work) {
        long start = System.nanoTime();
        for (int run = 0; run < REPEATS; run++) {
            program.run(work.inputs);
        }
        return (System.nanoTime() - start) / 1e6 / REPEATS;
    }

    private void report(
            String name, Function<GpuWorkload, Tensor> recipe, ToDoubleBiFunction<Program, GpuWorkload> round) {
        GpuWorkload work = new GpuWorkload(recipe);
        try (Program program = work.graph.compile(Device.of(timer))) {
            print(name, program, work, round);
        }
    }

    private void print(String name, Program program, GpuWorkload work, ToDoubleBiFunction<Program, GpuWorkload> round) {
        NdArray result = Objects.requireNonNull(program.run(work.inputs).get(GpuWorkload.OUTPUT));
        double[] millis = DoubleStream.generate(() -> round.applyAsDouble(program, work))
                .limit(2L * rounds)
                .toArray();
        // The first half warms up.
        Arrays.sort(millis, rounds, 2 * rounds);
        StringJoiner line = new StringJoiner("\t").add(name).add(String.valueOf(millis[rounds + rounds / 2]));
        for (long i = 0; i < SAMPLES; i++) {
            line.add(String.valueOf(result.getDouble(i * (result.size() - 1) / (SAMPLES - 1))));
        }
        System.out.println(line);
    }
}
