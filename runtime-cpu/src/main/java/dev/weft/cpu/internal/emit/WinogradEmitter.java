package dev.weft.cpu.internal.emit;

import static dev.weft.cpu.internal.loops.WinogradLoops.FAR;
import static dev.weft.cpu.internal.loops.WinogradLoops.FAR_SQUARED;
import static dev.weft.cpu.internal.loops.WinogradLoops.FAR_WEIGHT;
import static dev.weft.cpu.internal.loops.WinogradLoops.NEAR;
import static dev.weft.cpu.internal.loops.WinogradLoops.NEAR_SQUARED;
import static dev.weft.cpu.internal.loops.WinogradLoops.NEAR_WEIGHT;
import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.ZERO_WEIGHT;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorCode;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.loops.LineTransform;
import dev.weft.cpu.internal.loops.WinogradLoops;
import dev.weft.cpu.internal.product.WinogradRoutine;
import dev.weft.internal.graph.Fn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Modifier;

/** Emits a transform of {@link WinogradLoops} in vectors, step for step. */
final class WinogradEmitter {
    private static final String CLASS_NAME = "WinogradTransform";

    private final VectorOps vectors;
    private final int lanes;
    private final TypeName register = JavaTypes.vector(DType.F32);
    private final CodeBlock.Builder setUp = CodeBlock.builder();
    private final CodeBlock.Builder body = CodeBlock.builder();
    private final Map<Float, VectorOps.Operand> constants = new HashMap<>();
    private int values;

    private WinogradEmitter(Target target) {
        this.vectors = new VectorOps(target);
        this.lanes = target.lanes(DType.F32);
    }

    static JavaSource emit(Target target, WinogradRoutine routine) {
        return JavaSource.of(
                CLASS_NAME,
                TypeSpec.classBuilder(CLASS_NAME)
                        .addSuperinterface(LineTransform.class)
                        .addMethod(new WinogradEmitter(target).method(routine)));
    }

    private MethodSpec method(WinogradRoutine routine) {
        List<VectorOps.Operand> x = new ArrayList<>();
        for (int line = 0; line < POINTS; line++) {
            setUp.addStatement("int in$1L = at + sources[$1L]", line);
            x.add(value(vectors.load(DType.F32, "from", "in" + line + " + i")));
        }
        boolean reports = routine == WinogradRoutine.GATHER;
        List<VectorOps.Operand> y = reports ? gather(x) : spread(x);
        CodeBlock.Builder advance = CodeBlock.builder();
        for (int line = 0; line < POINTS; line++) {
            advance.addStatement("in$L += step", line);
            if (line < y.size()) {
                setUp.addStatement("int out$1L = toAt + targets[$1L]", line);
                body.addStatement(vectors.store(y.get(line).code(), "to", "out" + line + " + i")
                        .text());
                advance.addStatement("out$L += toStep", line);
            }
        }
        if (reports) {
            VectorOps.Operand all = apply(Fn.ADD, apply(Fn.ADD, y.get(0), y.get(1)), apply(Fn.ADD, y.get(2), y.get(3)));
            VectorOps.Operand zeroOrNaN = apply(Fn.SUB, all, all);
            body.addStatement(
                    "suspect |= $L.anyTrue()",
                    vectors.apply(Fn.NE, List.of(zeroOrNaN, zeroOrNaN)).text());
        }
        return signature()
                .addCode(JitHints.idleReturn("sets", "false"))
                .addStatement("boolean suspect = false")
                .addCode(setUp.build())
                .beginControlFlow("for (int set = 0; set < sets; set++)")
                .beginControlFlow("for (int i = 0; i < length; i += $L)", lanes)
                .addCode(body.build())
                .endControlFlow()
                .addCode(advance.build())
                .endControlFlow()
                .addStatement("return suspect")
                .build();
    }

    private static MethodSpec.Builder signature() {
        return MethodSpec.methodBuilder("apply")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .returns(boolean.class)
                .addParameter(float[].class, "from")
                .addParameter(int[].class, "sources")
                .addParameter(int.class, "at")
                .addParameter(int.class, "step")
                .addParameter(float[].class, "to")
                .addParameter(int[].class, "targets")
                .addParameter(int.class, "toAt")
                .addParameter(int.class, "toStep")
                .addParameter(int.class, "length")
                .addParameter(int.class, "sets");
    }

    private List<VectorOps.Operand> spread(List<VectorOps.Operand> x) {
        VectorOps.Operand nearEven = fma(x.get(2), -FAR_SQUARED, x.get(4));
        VectorOps.Operand nearOdd = fma(x.get(1), -FAR_SQUARED, x.get(3));
        VectorOps.Operand farEven = fma(x.get(2), -NEAR_SQUARED, x.get(4));
        VectorOps.Operand farOdd = fma(x.get(1), -NEAR_SQUARED, x.get(3));
        return List.of(
                fma(fma(x.get(0), -FAR_SQUARED, x.get(2)), -NEAR_SQUARED, nearEven),
                fma(nearOdd, NEAR, nearEven),
                fma(nearOdd, -NEAR, nearEven),
                fma(farOdd, FAR, farEven),
                fma(farOdd, -FAR, farEven),
                fma(nearOdd, -NEAR_SQUARED, fma(x.get(3), -FAR_SQUARED, x.get(5))));
    }

    private List<VectorOps.Operand> gather(List<VectorOps.Operand> x) {
        VectorOps.Operand nearEven = times(apply(Fn.ADD, x.get(1), x.get(2)), NEAR_WEIGHT);
        VectorOps.Operand nearOdd = times(apply(Fn.SUB, x.get(1), x.get(2)), NEAR_WEIGHT * NEAR);
        VectorOps.Operand farEven = times(apply(Fn.ADD, x.get(3), x.get(4)), FAR_WEIGHT);
        VectorOps.Operand farOdd = times(apply(Fn.SUB, x.get(3), x.get(4)), FAR_WEIGHT * FAR);
        return List.of(
                fma(x.get(0), ZERO_WEIGHT, apply(Fn.ADD, nearEven, farEven)),
                apply(Fn.ADD, nearOdd, farOdd),
                fma(nearEven, NEAR_SQUARED, times(farEven, FAR_SQUARED)),
                fma(nearOdd, NEAR_SQUARED, fma(farOdd, FAR_SQUARED, x.get(5))));
    }

    private VectorOps.Operand fma(VectorOps.Operand x, float factor, VectorOps.Operand addend) {
        return apply(Fn.FMA, x, constant(factor), addend);
    }

    private VectorOps.Operand times(VectorOps.Operand x, float factor) {
        return apply(Fn.MUL, x, constant(factor));
    }

    private VectorOps.Operand apply(Fn fn, VectorOps.Operand... operands) {
        return value(vectors.apply(fn, List.of(operands)));
    }

    private VectorOps.Operand constant(float number) {
        return constants.computeIfAbsent(
                number, absent -> declare(setUp, vectors.broadcast(DType.F32, Float.toHexString(number) + "f")));
    }

    private VectorOps.Operand value(VectorCode code) {
        return declare(body, code);
    }

    private VectorOps.Operand declare(CodeBlock.Builder where, VectorCode code) {
        String name = "v" + values++;
        where.addStatement("$T $L = $L", register, name, code.text());
        return VectorOps.Operand.named(name, DType.F32);
    }
}
