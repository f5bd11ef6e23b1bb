package dev.weft.samples.fashion;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.U8;

import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.PoolOptions;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.nn.Conv;
import dev.weft.nn.Dropout;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.nn.Mode;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;

/** Two convolutions, each followed by pooling, and two linear layers: 105,866 parameters. */
public final class Classifier extends Layer {
    private static final PoolOptions HALVE = PoolOptions.window(2, 2);
    private static final double PIXEL_MEAN = 73;
    private static final double PIXEL_DEVIATION = 90;

    private final Conv<?, ?> conv1;
    private final Conv<?, ?> conv2;
    private final Linear<?, ?> fc1;
    private final Linear<?, ?> fc2;
    private final Dropout dropout = new Dropout(0.1);

    /** Creates the model with random weights. */
    public Classifier(Initializer init) {
        ConvOptions sameSize = ConvOptions.defaults().padding(1);
        conv1 = child("conv1", new Conv<>(1, 16, Shape.of(3, 3), sameSize, init));
        conv2 = child("conv2", new Conv<>(16, 32, Shape.of(3, 3), sameSize, init));
        fc1 = child("fc1", new Linear<>(32 * 7 * 7, 64, init));
        fc2 = child("fc2", new Linear<>(64, LabelledImages.CLASSES.size(), init));
    }

    /** Maps u8 images [batch, 28, 28] to logits [batch, 10], computed in the given type. */
    public Tensor logits(Tensor images, DType precision, Mode mode) {
        Tensor x = images.cast(F32)
                .sub(PIXEL_MEAN)
                .mul(1 / PIXEL_DEVIATION)
                .cast(precision)
                .unsqueeze(1);
        // Pooling and ReLU commute, and this order leaves ReLU a quarter of the work.
        x = conv1.forward(x).maxPool(HALVE).relu();
        x = conv2.forward(x).maxPool(HALVE).relu();
        return fc2.forward(dropout.forward(fc1.forward(x.flatten(1, -1)).relu(), mode));
    }

    /** Returns the model as it now is, from any number of "images" to their "label" and "probabilities". */
    Graph export() {
        Graph g = new Graph();
        Dim<?> side = Dim.of(LabelledImages.SIDE);
        Tensor logits = logits(g.input("images", U8, Shape.of(Dim.dynamic("batch"), side, side)), F32, Mode.EVALUATION);
        g.output("label", logits.argmax(-1));
        g.output("probabilities", logits.softmax(-1));
        return g.freeze();
    }
}
