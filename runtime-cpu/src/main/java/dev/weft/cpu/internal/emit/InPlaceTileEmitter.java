package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorCode;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.InPlaceRoutine;
import dev.weft.cpu.internal.product.InPlaceTile;
import dev.weft.cpu.internal.product.Tile;
import dev.weft.internal.graph.Fn;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits an {@link InPlaceTile}. */
final class InPlaceTileEmitter {
    private static final String CLASS_NAME = "WideningTile";
    private static final int F16_EXPONENT = 0x7c00;
    private static final int F16_SHIFT = 13;

    /** Drops the copies of the sign that lie between it and the exponent once an f16 is extended and shifted. */
    private static final int F16_MASK = 0x8fffe000;

    private final DType stored;
    private final int rows;
    private final int lanes;
    private final VectorOps vectors;
    private final MethodSpec.Builder method = MethodSpec.methodBuilder("multiply");

    private InPlaceTileEmitter(Target target, InPlaceRoutine routine) {
        this.stored = routine.stored();
        this.rows = routine.rows();
        this.lanes = target.lanes(DType.F32);
        this.vectors = new VectorOps(target);
    }

    static JavaSource emit(Target target, InPlaceRoutine routine) {
        return JavaSource.of(CLASS_NAME, new InPlaceTileEmitter(target, routine).emit());
    }

    private TypeSpec.Builder emit() {
        begin();
        method.beginControlFlow("for (int k = 0; k < count; k++)")
                .addStatement("seen = seen | $L(right[aheadAt])", stored == DType.F32 ? "Float.floatToRawIntBits" : "")
                .addStatement("aheadAt = aheadAt + aheadStride");
        addStep();
        method.addStatement("rightAt = rightAt + pitch").endControlFlow();
        for (int sum = 0; sum < rows * InPlaceTile.VECTORS; sum++) {
            method.addStatement(
                    vectors.store(vectors.carried(floats("sum" + sum)).code(), "sums", placeOf(sum))
                            .text());
        }
        if (stored == DType.F16) {
            VectorCode largest = vectors.reduceLanes(Fn.MAX, vectors.carried(shorts("exponents")));
            method.addStatement("return seen << 1 | $L / $L", largest.text(), F16_EXPONENT);
        } else {
            method.addStatement("return seen << 1");
        }
        return TypeSpec.classBuilder(CLASS_NAME)
                .addJavadoc(
                        "Multiplies $L rows of f32 by $L columns of $L.\n", rows, InPlaceTile.VECTORS * lanes, stored)
                .addSuperinterface(InPlaceTile.class)
                .addMethod(method.build());
    }

    private void begin() {
        method.addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .returns(int.class)
                .addParameter(float[].class, "left")
                .addParameter(int.class, "leftAt")
                .addParameter(Object.class, "rightArray")
                .addParameter(int.class, "rightAt")
                .addParameter(int.class, "pitch")
                .addParameter(float[].class, "sums")
                .addParameter(int.class, "sumsAt")
                .addParameter(int.class, "count")
                .addParameter(int.class, "aheadAt")
                .addParameter(int.class, "aheadStride")
                .addCode(JitHints.idleReturn("count", "0"))
                .addCode(JitHints.ballast())
                .addStatement("$1L[] right = ($1L[]) rightArray", JavaTypes.primitive(stored))
                .addStatement("int seen = 0")
                .addComment("The masks change nothing, but let the JIT fold every constant offset into its load.")
                .addStatement("leftAt = leftAt & $L", Tile.LAST_LEFT_POSITION)
                .addStatement("count = count & $L", 2 * Integer.highestOneBit(Blocking.MAX_DEPTH) - 1);
        for (int sum = 0; sum < rows * InPlaceTile.VECTORS; sum++) {
            declare(floats("sum" + sum), vectors.load(DType.F32, "sums", placeOf(sum)));
        }
        if (stored == DType.F16) {
            declare(Operand.named("mask", DType.I32), vectors.broadcast(DType.I32, Integer.toString(F16_MASK)));
            declare(floats("rebias"), vectors.broadcast(DType.F32, "0x1p112f"));
            declare(shorts("exponentMask"), vectors.broadcast(DType.I16, "(short) " + F16_EXPONENT));
            declare(shorts("exponents"), vectors.broadcast(DType.I16, "(short) 0"));
        }
    }

    private String placeOf(int sum) {
        return "sumsAt + " + (sum / InPlaceTile.VECTORS * Blocking.SUMS_PITCH + sum % InPlaceTile.VECTORS * lanes);
    }

    private void addStep() {
        if (stored == DType.F16) {
            Operand both = new Operand(vectors.load(DType.I16, "right", "rightAt"), DType.I16);
            Operand exponents = apply(Fn.AND, both, shorts("exponentMask"));
            method.addStatement(
                    "exponents = $L",
                    apply(Fn.MAX, vectors.carried(shorts("exponents")), exponents)
                            .code()
                            .text());
        }
        for (int column = 0; column < InPlaceTile.VECTORS; column++) {
            declare(floats("b" + column), widened("rightAt + " + column * lanes));
        }
        for (int row = 0; row < rows; row++) {
            declare(
                    floats("a" + row),
                    vectors.broadcast(DType.F32, "left[k + leftAt + " + row * Blocking.LEFT_PITCH + "]"));
            for (int column = 0; column < InPlaceTile.VECTORS; column++) {
                String sum = "sum" + (row * InPlaceTile.VECTORS + column);
                method.addStatement(
                        "$L = $L",
                        sum,
                        apply(Fn.FMA, floats("a" + row), floats("b" + column), floats(sum))
                                .code()
                                .text());
            }
            if (row % 2 == 1 && row < rows - 1) {
                method.addCode(JitHints.fence("k", Blocking.MAX_DEPTH + row));
            }
        }
    }

    /** A finite f16, moved to the places of an f32's fields, is too small by the difference of their biases, even if it is subnormal. */
    private VectorCode widened(String at) {
        if (stored == DType.F32) {
            return vectors.load(DType.F32, "right", at);
        }
        Operand bits = new Operand(vectors.loadNarrow(DType.I16, "right", at), DType.I32);
        Operand shifted = new Operand(
                vectors.shift(Fn.SHIFT_LEFT, DType.I32, bits, stored == DType.F16 ? F16_SHIFT : Short.SIZE), DType.I32);
        if (stored == DType.BF16) {
            return vectors.bitcast(shifted, DType.F32);
        }
        VectorCode small = vectors.bitcast(apply(Fn.AND, shifted, Operand.named("mask", DType.I32)), DType.F32);
        return apply(Fn.MUL, new Operand(small, DType.F32), floats("rebias")).code();
    }

    private Operand apply(Fn fn, Operand... operands) {
        return new Operand(vectors.apply(fn, List.of(operands)), operands[0].lanes());
    }

    private void declare(Operand variable, VectorCode value) {
        method.addStatement(
                "$T $L = $L",
                JavaTypes.vector(variable.lanes()),
                variable.code().text(),
                value.text());
    }

    private static Operand floats(String name) {
        return Operand.named(name, DType.F32);
    }

    private static Operand shorts(String name) {
        return Operand.named(name, DType.I16);
    }
}
