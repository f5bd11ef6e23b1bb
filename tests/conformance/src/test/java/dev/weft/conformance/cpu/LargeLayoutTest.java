package dev.weft.conformance.cpu;

import dev.weft.ConvOptions;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.conformance.random.Values;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shapes at which the runtime turns tiles in registers, sweeps sheets, and cuts its buffers from slabs. */
class LargeLayoutTest extends ExactGraphs {
    /** Several tiles each way, of which the last is narrower than a vector or ends in an overlapping block. */
    @ParameterizedTest
    @CsvSource({"512, F32", "512, I64", "256, F64", "256, U8", "128, I32", "128, F64", "256, F16", "0, F32"})
    void operandsAndResultsAreTransposedByTiles(int bits, DType type) {
        Tensor tall = input(type, 131, 533);
        graph.output("operand", tall.transpose().add(input(type, 533, 131)));
        graph.output("result", tall.maximum(input(type, 131, 533)).transpose());
        graph.output("padded", input(type, 150, 140).pad(1, 2, 3).transpose().add(input(type, 145, 150)));
        graph.output("batched", input(type, 3, 33, 17).flip(0).permute(0, 2, 1));
        assertAgreesOn(threaded(bits));
    }

    @ParameterizedTest
    @CsvSource({"512, F32", "256, F64"})
    void aLargeMatrixIsTransposedByWiderTiles(int bits, DType type) {
        graph.output("y", input(type, 1043, 2021).transpose().add(input(type, 1043)));
        assertAgreesOn(threaded(bits));
    }

    @ParameterizedTest
    @CsvSource({"512, F32", "256, I64"})
    void oneTranspositionServesEverySize(int bits, DType type) {
        graph.output(
                "y",
                graph.input("x", type, Shape.of(Dim.dynamic("rows"), Dim.dynamic("columns")))
                        .transpose());
        try (Program program = graph.compile(CpuDevices.of(threaded(bits)))) {
            for (long[] shape : new long[][] {{129, 530}, {16, 16}, {17, 3}, {1, 40}, {0, 5}}) {
                inputs.put("x", Values.SMALL.draw(random, type, shape));
                assertAgrees(program);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"512, F32, 32", "512, F32, 24", "256, F64, 9", "128, I32, 8"})
    void shortLinesAreSweptAsSheets(int bits, DType type, int width) {
        graph.output(
                "biased", input(type, 5, 37, width).add(constant(type, width)).abs());
        graph.output(
                "sliced",
                input(type, 90, width + 3).slice(1, 1, width + 1).flip(0).neg());
        graph.output(
                "product", input(type, 41, 7).matmul(constant(type, 7, width)).add(constant(type, width)));
        assertAgreesOn(threaded(bits));
    }

    /** Together these constants are worth a slab, so none starts at the beginning of its array. */
    @ParameterizedTest
    @CsvSource({"512, F32", "256, I64", "0, F64", "256, U8", "512, F16"})
    void everyKindOfAccessFindsAConstantInASlab(int bits, DType type) {
        Tensor x = input(type, 70, 90);
        Tensor rows = input(DType.I32, 33).abs();
        graph.output("along", x.add(constant(type, 70, 90)));
        graph.output("across", x.add(constant(type, 90, 70).transpose()));
        graph.output("broadcast", x.maximum(constant(type, 70, 1)).minimum(constant(type, 90)));
        graph.output("padded", x.add(constant(type, 70, 87).pad(1, 1, 2)));
        graph.output("gathered", constant(type, 70, 90).gather(0, rows));
        graph.output("chosen", Tensor.where(constant(DType.BOOL, 150, 90), input(type, 90), input(type, 150, 1)));
        graph.output("product", constant(type, 20, 70).matmul(x));
        graph.output("itself", constant(type, 70, 90));
        assertAgreesOn(threaded(bits));
    }

    /** The filters and the image between the two are large enough to be placed on cache lines. */
    @ParameterizedTest
    @CsvSource({"512, F32, 352, 1", "256, F32, 20, 2", "256, F64, 8, 1"})
    void depthwiseConvolutionsTellTheirInteriorFromTheirBorder(int bits, DType type, int channels, int stride) {
        Tensor image = input(type, 1, 2, 4 * stride, 35 * stride).conv(constant(type, channels, 2, 1, 1));
        ConvOptions options = ConvOptions.defaults().padding(1).stride(stride).groups(channels);
        graph.output("y", image.conv(constant(type, channels, 1, 3, 3), options).permute(0, 2, 3, 1));
        assertAgreesOn(threaded(bits));
    }
}
