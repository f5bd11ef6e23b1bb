package dev.weft.conformance;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.I8;
import static dev.weft.array.DType.U64;
import static dev.weft.array.DType.U8;
import static dev.weft.conformance.Examples.FLOATS;
import static dev.weft.conformance.Examples.INF;
import static dev.weft.conformance.Examples.INTEGERS;
import static dev.weft.conformance.Examples.NAN;

import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.conformance.random.Values;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Fn;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rules for single elements on which libraries differ, and the faults that other compilers have had there. */
public abstract class ArithmeticConformance extends Conformance {
    private final Examples examples = new Examples();

    @Test
    void algebraKeepsNaNsAndSignedZeros() {
        for (DType type : FLOATS) {
            Tensor x = examples.repeated(type, INF, NAN, -2, 3, -0.0, 0);
            examples.expect(x.mul(0), NAN, NAN, -0.0, 0, -0.0, 0);
            examples.expect(x.sub(x), NAN, NAN, 0, 0, 0, 0);
            examples.expect(x.add(0), INF, NAN, -2, 3, 0, 0);
            examples.expect(x.sub(-0.0), INF, NAN, -2, 3, 0, 0);
            examples.expect(x.rsub(0), -INF, NAN, 2, -3, 0, 0);
            examples.expect(x.div(x), NAN, NAN, 1, 1, NAN, NAN);
            examples.expect(x.rdiv(0), 0, NAN, -0.0, 0, NAN, NAN);
            examples.expect(x.eq(x), 1, 0, 1, 1, 1, 1);
            examples.expect(x.lt(0).not(), 1, 1, 0, 1, 1, 1);
            examples.expect(x.sqrt().square().isNaN(), 0, 1, 1, 0, 0, 0);
            examples.expect(x.pow(0.5).isNaN(), 0, 1, 1, 0, 0, 0);
            examples.expect(x.mul(-0.0).pow(0.5), NAN, NAN, 0, 0, 0, 0);
            examples.expectClose(
                    examples.repeated(type, 0, -2)
                            .pow(examples.repeated(type, 0, 2))
                            .log(),
                    0,
                    Math.log(4));
        }
        examples.check(device());
    }

    @Test
    void fusedMapsRoundAfterEveryOperation() {
        SplittableRandom random = new SplittableRandom(seed());
        for (DType type : FLOATS) {
            Tensor x = examples.input(Values.ORDINARY.draw(random, type, 203));
            Tensor y = examples.input(Values.EXTREME.draw(random, type, 203));
            List.of(
                            x.mul(y).add(x),
                            x.square().sub(y.square()),
                            x.add(1000).sub(1000),
                            y.mul(3).mul(7),
                            y.mul(1024).div(1024),
                            x.div(3),
                            x.mul(y.recip()),
                            x.cast(F16).cast(type).mul(y),
                            y.cast(BF16).cast(F16).cast(type),
                            y.cast(I8).cast(type))
                    .forEach(examples::expectReference);
        }
        examples.checkAgainstReference(device());
    }

    @Test
    void nanPropagatesThroughChoices() {
        for (DType type : FLOATS) {
            Tensor x = examples.repeated(type, NAN, 1, NAN, -0.0, 0);
            Tensor y = examples.repeated(type, 1, NAN, -INF, 0, -0.0);
            examples.expect(x.maximum(y), NAN, NAN, NAN, 0, 0);
            examples.expect(x.minimum(y), NAN, NAN, NAN, -0.0, -0.0);
            examples.expect(x.relu(), NAN, 1, NAN, 0, 0);
            examples.expect(x.clamp(0.25, 0.5), NAN, 0.5, NAN, 0.25, 0.25);
        }
        examples.check(device());
    }

    @Test
    void integersWrapAfterEveryOperation() {
        for (DType type : INTEGERS) {
            long largest = type.isUnsigned() ? -1L >>> (64 - type.bits()) : -1L >>> (65 - type.bits());
            long smallest = type.isUnsigned() ? 0 : -largest - 1;
            Tensor x = examples.repeatedIntegers(type, largest, smallest);
            examples.expect(x.add(1).gt(x), 0, 1);
            examples.expectIntegers(x.add(1).div(2), smallest / 2, (smallest + 1) / 2);
            examples.expectIntegers(x.mul(2).shiftRight(1), type.isUnsigned() ? largest >>> 1 : -1, 0);
            examples.expectIntegers(x.square().cast(I64), 1, 0);
            examples.expectIntegers(x.neg().abs(), type.isUnsigned() ? 1 : largest, smallest);
            examples.expectIntegers(x.sum().cast(I64), type.isUnsigned() ? largest - 66 : -67);
            examples.expectIntegers(
                    x.slice(0, 0, 4).cumsum(0).cast(I64).select(0, 3), type.isUnsigned() ? largest - 1 : -2);
        }
        examples.check(device());
    }

    @Test
    void unsignedTypesCompareDivideAndConvertAsUnsigned() {
        for (DType type : INTEGERS.stream().filter(DType::isUnsigned).toList()) {
            long top = 1L << (type.bits() - 1);
            Tensor x = examples.repeatedIntegers(type, top, 6);
            Tensor y = examples.repeatedIntegers(type, 4, top);
            examples.expect(x.gt(y), 1, 0);
            examples.expectIntegers(x.maximum(y), top);
            examples.expectIntegers(x.max(), top);
            examples.expectIntegers(x.div(y), top >>> 2, 0);
            examples.expectIntegers(x.mod(y), 0, 6);
            examples.expectIntegers(x.cast(U64), top, 6);
            examples.expect(x.cast(F32), Math.scalb(1.0, type.bits() - 1), 6);
        }
        examples.check(device());
    }

    @Test
    void divisionTruncatesOrFloorsAndGivesZeroForZero() {
        for (DType type : INTEGERS) {
            Tensor x = examples.repeatedIntegers(type, -9, 9, -9, 1L << (type.bits() - 1));
            Tensor y = examples.repeatedIntegers(type, 4, -4, -4, -1);
            if (!type.isUnsigned()) {
                examples.expectIntegers(x.div(y), -2, -2, 2, 1L << (type.bits() - 1));
                examples.expectIntegers(x.floorDiv(y), -3, -3, 2, 1L << (type.bits() - 1));
                examples.expectIntegers(x.mod(y), 3, -3, -1, 0);
            }
            Tensor zeros = examples.repeatedIntegers(type, 0, 0, 0, 0);
            List.of(x.div(zeros), x.floorDiv(zeros), x.mod(zeros), x.div(0), x.mod(0), zeros.div(zeros))
                    .forEach(quotient -> examples.expect(quotient, 0));
        }
        for (DType type : FLOATS) {
            Tensor x = examples.repeated(type, -9, 9, -9, 1);
            Tensor y = examples.repeated(type, 4, -4, -4, 0);
            examples.expect(x.floorDiv(y), -3, -3, 2, INF);
            examples.expect(x.mod(y), 3, -3, -1, NAN);
        }
        examples.check(device());
    }

    @Test
    void floatsBecomeIntegersByTruncatingAndSaturating() {
        for (DType source : FLOATS) {
            Tensor x = examples.repeated(source, 2.75, -2.75, NAN, INF, -INF, 1e30, -1e30);
            for (DType target : INTEGERS) {
                long largest = -1L >>> (64 - target.bits() + (target.isUnsigned() ? 0 : 1));
                long smallest = target.isUnsigned() ? 0 : -largest - 1;
                examples.expectIntegers(
                        x.cast(target), 2, target.isUnsigned() ? 0 : -2, 0, largest, smallest, largest, smallest);
            }
        }
        examples.check(device());
    }

    @Test
    void narrowingRoundsOnceToNearestEven() {
        examples.expect(
                examples.repeated(F32, 2049, 2051, 65519, 65520, 0x1p-25, 0x1.8p-24)
                        .cast(F16),
                2048,
                2052,
                65504,
                INF,
                0,
                0x1p-23);
        examples.expect(examples.repeated(F32, 257, 259, Float.MAX_VALUE, NAN).cast(BF16), 256, 260, INF, NAN);
        examples.expect(examples.repeated(F64, 2049 + 1e-9, 2051 - 1e-9).cast(F16), 2050);
        examples.expect(examples.repeated(F64, 257 + 1e-9, 259 - 1e-9).cast(BF16), 258);
        for (DType type : INTEGERS.stream().filter(type -> type.bits() >= 32).toList()) {
            long tie = 257L << (type.bits() - 10);
            examples.expect(examples.repeatedIntegers(type, tie + 1).cast(BF16), Math.scalb(258.0, type.bits() - 10));
        }
        examples.expect(
                examples.repeatedIntegers(U64, (1L << 63) + (1L << 39) + 1).cast(F32), 0x1.000002p63);
        examples.expect(
                examples.repeatedIntegers(I64, (1L << 62) + (1L << 38) + 1).cast(F32), 0x1.000002p62);
        examples.check(device());
    }

    @Test
    void everyHalfFloatSurvivesWideningAndNarrowing() {
        long[] patterns = IntStream.range(0, 1 << 16).asLongStream().toArray();
        for (DType type : List.of(F16, BF16)) {
            Tensor x = examples.input(NdArrays.ofLongs(DType.U16, patterns, patterns.length))
                    .bitcast(type);
            examples.expectReference(x.cast(F32));
            examples.expectReference(x.mul(0.75));
        }
        examples.checkAgainstReference(device());
    }

    @Test
    void elementaryFunctionsAreRightAtEveryMagnitude() {
        SplittableRandom random = new SplittableRandom(seed());
        for (DType type : List.of(F32, F64)) {
            int exponents = type == F32 ? 150 : 1075;
            double[] values = Values.EXTREME
                    .draw(random, type, isExhaustive() ? 200_000 : 1201)
                    .toDoubleArray();
            for (int i = 0; i < values.length / 2; i++) {
                int exponent = i % 2 == 0 ? random.nextInt(-exponents, exponents) : random.nextInt(-12, 12);
                values[i] = Math.scalb(random.nextDouble(-2, 2), exponent);
            }
            Tensor x = examples.vector(type, values);
            Arrays.stream(Fn.values())
                    .filter(fn -> fn.isElementary() && fn.arity() == 1)
                    .forEach(fn -> examples.expectReference(
                            examples.graph.wrap(examples.graph.builder().map(fn, x.node()))));
            examples.expectReference(x.pow(x.flip()));
            examples.expectReference(x.flip().pow(x.roll(0, 1).mul(8).round()));
        }
        examples.checkAgainstReference(device());
    }

    @Test
    void kernelsOfLikeStructureAndUnlikeTypesStayApart() {
        for (DType type : List.of(U8, I8, DType.U16, DType.I16, F16, BF16)) {
            Examples one = new Examples();
            double value = type.isUnsigned() ? Math.scalb(1.0, type.bits()) - 56 : -56;
            one.expect(one.repeated(type, value).cast(F32).mul(2), 2 * value);
            one.check(device());
        }
    }
}
