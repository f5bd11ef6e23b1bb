package dev.weft.samples.savegraph;

import static dev.weft.array.DType.F32;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Graph;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.array.NdArray;
import dev.weft.io.WeftFile;
import dev.weft.samples.internal.Sample;
import dev.weft.shape.Dim;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Makes {@code samples/mlp.weft}: a two-layer perceptron, untrained, from four features to three probabilities. */
@Command(name = "save-graph", description = "Record a two-layer perceptron and save it, as samples/mlp.weft was made.")
public final class SaveGraph implements Sample {
    private interface Batch {}

    private interface Feature {}

    private interface Hidden {}

    private interface Label {}

    @Parameters(paramLabel = "OUT.weft", description = "The file to write.")
    private Path output = Path.of("");

    /** For {@link java.util.ServiceLoader}. */
    public SaveGraph() {}

    @Override
    public Integer call() throws IOException {
        Dim<Batch> batch = Dim.dynamic("batch");
        Dim<Feature> features = Dim.of(4);
        Dim<Hidden> hidden = Dim.of(16);
        Dim<Label> labels = Dim.of(3);
        Random random = new Random(1);

        Graph g = new Graph();
        Tensor2<Batch, Feature> x = g.input("x", F32, batch, features);
        Tensor2<Batch, Hidden> h = dense(x, hidden, random).gelu();
        g.output("probabilities", dense(h, labels, random).along(AXIS_1).softmax());

        WeftFile.write(output, g);
        return 0;
    }

    private static <B, I, O> Tensor2<B, O> dense(Tensor2<B, I> x, Dim<O> out, Random random) {
        Dim<I> in = x.dim(AXIS_1);
        Tensor2<I, O> weights =
                x.graph().constant(uniform(random, in.length(), out.length())).as(in, out);
        Tensor1<O> bias = x.graph().constant(uniform(random, out.length())).as(out);
        return x.matmul(weights).add(bias);
    }

    private static NdArray uniform(Random random, long... shape) {
        NdArray array = NdArray.zeros(F32, shape);
        float[] values = (float[]) array.data();
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat() - 0.5f;
        }
        return array;
    }
}
