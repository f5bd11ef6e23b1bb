package dev.weft.cpu.internal.emit;

import static dev.weft.cpu.internal.loops.WindowSums.PIXELS;
import static dev.weft.cpu.internal.loops.WindowSums.WEIGHT_PITCH;

import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorCode;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.loops.WindowSums;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Tile;
import dev.weft.cpu.internal.product.WindowRoutine;
import dev.weft.internal.graph.Fn;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits {@link WindowSums} that fill half the registers at most with sums: for each pixel, one or two vectors of filters. */
final class WindowEmitter {
    private static final String CLASS_NAME = "WindowRegisters";

    private final VectorOps vectors;
    private final TypeName register = JavaTypes.vector(DType.F32);
    private final MethodSpec.Builder method = signature();
    private final boolean depthwise;
    private final int lanes;
    private final WindowRoutine routine;

    // The shape of the sums in registers.
    private final int width;
    private final int pixels;

    private WindowEmitter(Target target, WindowRoutine routine) {
        this.vectors = new VectorOps(target);
        this.depthwise = routine.reading() == WindowRoutine.Reading.DEPTHWISE;
        this.lanes = target.lanes(DType.F32);
        this.routine = routine;
        this.width = routine.reading() == WindowRoutine.Reading.WIDE_GROUP ? 2 : 1;
        this.pixels = target.has32Registers() ? PIXELS : PIXELS / width;
    }

    static JavaSource emit(Target target, WindowRoutine routine) {
        return JavaSource.of(
                CLASS_NAME,
                TypeSpec.classBuilder(CLASS_NAME)
                        .addSuperinterface(WindowSums.class)
                        .addField(JitHints.separateZeros("ZEROS", float.class, 2 * PIXELS))
                        .addMethod(new WindowEmitter(target, routine).method()));
    }

    private MethodSpec method() {
        method.addCode(JitHints.idleReturn("filters", ""))
                .beginControlFlow("for (int filter = 0; filter < filters; filter += $L)", width * lanes)
                .beginControlFlow("for (int first = 0; first < $L; first += $L)", PIXELS, pixels);
        for (int sum = 0; sum < pixels * width; sum++) {
            declare("sum" + sum, vectors.broadcast(DType.F32, "ZEROS[" + sum + "]"));
        }
        method.addStatement(
                        "int window = at + first * $L$L",
                        routine.stride() * routine.pitch(),
                        depthwise ? " + filter" : "")
                .addStatement("int weightAt = weightsAt + filter")
                .addStatement("int term = 0")
                .beginControlFlow("do");
        addTerms();
        method.addStatement("weightAt += $L", routine.neighbours() * WEIGHT_PITCH)
                .addStatement("term += $L", routine.neighbours())
                .endControlFlow("while (term < terms)")
                .addStatement(
                        "int to = (sumsAt + first * $L + filter) & $L", Blocking.SUMS_PITCH, Tile.LAST_LEFT_POSITION);
        for (int sum = 0; sum < pixels * width; sum++) {
            String position = "to + " + (sum / width * Blocking.SUMS_PITCH + sum % width * lanes);
            method.addStatement(
                    vectors.store(vectors.carried(named("sum" + sum)).code(), "sums", position)
                            .text());
        }
        return method.endControlFlow().endControlFlow().build();
    }

    /** Each pixel is loaded once, and goes to every window that holds it. */
    private void addTerms() {
        method.addComment("The masks change nothing, but let the JIT fold every constant offset into its load.")
                .addStatement("int pixel = (window + offsets[term]) & $L", Tile.LAST_LEFT_POSITION)
                .addStatement("weightAt &= $L", Tile.LAST_LEFT_POSITION);
        for (int weight = 0; weight < routine.neighbours() * width; weight++) {
            int offset = weight / width * WEIGHT_PITCH + weight % width * lanes;
            declare("weight" + weight, vectors.load(DType.F32, "weights", "weightAt + " + offset));
        }
        for (int column = 0; column < (pixels - 1) * routine.stride() + routine.neighbours(); column++) {
            if (column % routine.stride() >= routine.neighbours()) {
                continue;
            }
            String position = "pixel + " + column * routine.pitch();
            declare(
                    "value" + column,
                    depthwise
                            ? vectors.load(DType.F32, "pixels", position)
                            : vectors.broadcast(DType.F32, "pixels[" + position + "]"));
            for (int sum = 0; sum < pixels * width; sum++) {
                int tap = column - sum / width * routine.stride();
                if (tap >= 0 && tap < routine.neighbours()) {
                    addProduct("sum" + sum, "weight" + (tap * width + sum % width), "value" + column);
                }
            }
        }
    }

    /** The JIT merges a load into a multiply-add only as its second factor. */
    private void addProduct(String sum, String weight, String value) {
        VectorCode result = vectors.apply(Fn.FMA, List.of(named(weight), named(value), named(sum)));
        method.addStatement("$L = $L", sum, result.text());
    }

    private void declare(String name, VectorCode value) {
        method.addStatement("$T $L = $L", register, name, value.text());
    }

    private static MethodSpec.Builder signature() {
        return MethodSpec.methodBuilder("sum")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .addParameter(float[].class, "pixels")
                .addParameter(int.class, "at")
                .addParameter(int[].class, "offsets")
                .addParameter(int.class, "terms")
                .addParameter(float[].class, "weights")
                .addParameter(int.class, "weightsAt")
                .addParameter(float[].class, "sums")
                .addParameter(int.class, "sumsAt")
                .addParameter(int.class, "filters");
    }

    private static VectorOps.Operand named(String variable) {
        return VectorOps.Operand.named(variable, DType.F32);
    }
}
