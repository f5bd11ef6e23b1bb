package dev.weft.samples.fashion;

import static dev.weft.array.DType.U8;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Grey images [count, 28, 28] and their labels [count], both u8. */
record LabelledImages(NdArray images, NdArray labels) {
    static final int SIDE = 28;
    static final List<String> CLASSES = List.of(
            "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot");
    private static final int PIXELS = SIDE * SIDE;

    /** Reads the part of the data set whose files begin with the prefix: "train" or "t10k". */
    static LabelledImages read(Path folder, String prefix) throws IOException {
        NdArray images = IdxFile.read(folder, prefix + "-images-idx3-ubyte", 3);
        NdArray labels = IdxFile.read(folder, prefix + "-labels-idx1-ubyte", 1);
        if (labels.size() == 0 || !Arrays.equals(images.shape(), new long[] {labels.size(), SIDE, SIDE})) {
            throw new InvalidInputException("the " + prefix + " files in " + folder + " must hold images of 28 x 28"
                    + " with a label each, not " + Arrays.toString(images.shape()) + " with " + labels.size());
        }
        long highest = LongStream.of(labels.toLongArray()).max().orElseThrow();
        if (highest >= CLASSES.size()) {
            throw new InvalidInputException(
                    "the " + prefix + " labels in " + folder + " must be 0 to 9, but one is " + highest);
        }
        return new LabelledImages(images, labels);
    }

    static LabelledImages blank(int count) {
        return new LabelledImages(NdArray.zeros(U8, count, SIDE, SIDE), NdArray.zeros(U8, count));
    }

    int count() {
        return (int) labels.size();
    }

    /** Overwrites the example at a position with one of another set. */
    void set(int position, LabelledImages source, int sourcePosition) {
        System.arraycopy(source.images.data(), sourcePosition * PIXELS, images.data(), position * PIXELS, PIXELS);
        System.arraycopy(source.labels.data(), sourcePosition, labels.data(), position, 1);
    }

    int fingerprint() {
        return 31 * Arrays.hashCode((byte[]) images.data()) + Arrays.hashCode((byte[]) labels.data());
    }
}
