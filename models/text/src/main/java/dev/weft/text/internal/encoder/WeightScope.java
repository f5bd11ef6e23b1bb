package dev.weft.text.internal.encoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Graph;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.nn.Parameter;
import dev.weft.shape.Dim;

/**
 * One module of a model, by its name in PyTorch, such as {@code encoder.layer.0.output.dense}. The layers here are all
 * that reads weights, so the architectures do not know where those come from, nor whether they are trained.
 */
public record WeightScope(Graph graph, EncoderParameters parameters, String prefix) {
    public WeightScope at(String name) {
        return new WeightScope(graph, parameters, prefix + name + ".");
    }

    /** Applies a linear layer with a bias. */
    <R, I, O> Tensor2<R, O> linear(Tensor2<R, I> x, Dim<O> out) {
        return linear(x, out, true);
    }

    public <R, I, O> Tensor2<R, O> linear(Tensor2<R, I> x, Dim<O> out, boolean withBias) {
        return linearPart(x, out, withBias, 0, 1);
    }

    /** Applies one of the equal parts of a linear layer that holds several, as one for queries, keys and values does. */
    <R, I, O> Tensor2<R, O> linearPart(Tensor2<R, I> x, Dim<O> out, boolean withBias, int part, int parts) {
        Dim<O> all = out.times(parts);
        long start = part * out.length();
        Tensor2<R, O> product = parameters
                .get(prefix + "weight", all.length(), x.dim(AXIS_1).length())
                .asMatrix(Parameter.Layout.OUT_IN)
                .project(x.untyped(), start, start + out.length())
                .as(x.dim(AXIS_0), out);
        return withBias ? product.add(vector("bias", all).narrow(AXIS_0, start, out)) : product;
    }

    public <R, W> Tensor2<R, W> layerNorm(Tensor2<R, W> x, double epsilon, boolean withBias) {
        var row = x.along(AXIS_1);
        Tensor2<R, W> scaled = x.sub(row.expand(row.mean()))
                .mul(row.expand(row.var().add(epsilon).rsqrt()))
                .mul(vector("weight", x.dim(AXIS_1)));
        return withBias ? scaled.add(vector("bias", x.dim(AXIS_1))) : scaled;
    }

    /** Looks up rows of an embedding table. */
    <R, W> Tensor2<R, W> lookUp(Tensor1<R> indices, int count, Dim<W> width) {
        return parameters
                .get(prefix + "weight", count, width.length())
                .lookUp(indices.untyped())
                .as(indices.dim(AXIS_0), width);
    }

    private <W> Tensor1<W> vector(String name, Dim<W> width) {
        return parameters.get(prefix + name, width.length()).read(graph).as(width);
    }
}
