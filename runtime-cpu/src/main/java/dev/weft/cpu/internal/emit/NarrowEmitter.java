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
import dev.weft.cpu.internal.product.Decoding;
import dev.weft.cpu.internal.product.StreamingRoutine;
import dev.weft.cpu.internal.product.WeightCode;
import dev.weft.cpu.internal.product.WidenerRoutine;
import dev.weft.internal.graph.Fn;
import java.util.List;
import javax.lang.model.element.Modifier;

/**
 * Emits the routines that turn the codes of a narrow weight into f32: a panel at a time, or within a tile. Vectors are cast to their
 * classes around each change of type, where JDK 17 otherwise guesses from a profile that other types have spoilt, and boxes them.
 */
final class NarrowEmitter {
    private static final String WIDENER = "NarrowWidener";
    private static final String TILE = "NarrowTile";

    private final Decoding decoding;
    private final VectorOps vectors;
    private final int lanes;
    private final MethodSpec.Builder method;

    private NarrowEmitter(Target target, Decoding decoding, String name) {
        this.decoding = decoding;
        this.vectors = new VectorOps(target);
        this.lanes = target.lanes(DType.F32);
        this.method = MethodSpec.methodBuilder(name)
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .addParameter(Object.class, "codeArray")
                .addParameter(int.class, "from")
                .addParameter(float[].class, "zeros")
                .addParameter(float[].class, "scales")
                .addParameter(int.class, "column");
    }

    static JavaSource emit(Target target, WidenerRoutine routine) {
        NarrowEmitter emitter = new NarrowEmitter(target, routine.decoding(), "widen");
        return JavaSource.of(WIDENER, emitter.widener(routine.panelWidth()).addSuperinterface(routine.type()));
    }

    static JavaSource emit(Target target, StreamingRoutine routine) {
        NarrowEmitter emitter = new NarrowEmitter(target, routine.decoding(), "multiply");
        return JavaSource.of(TILE, emitter.tile(routine).addSuperinterface(routine.type()));
    }

    private TypeSpec.Builder widener(int width) {
        addOperand("panel");
        begin(width / lanes);
        // Inlined into its drill, the method would never be compiled by itself.
        method.addStatement("int count = depth").addCode(JitHints.ballast());
        beginSteps(width);
        for (int vector = 0; vector < width / lanes; vector++) {
            Operand value = vectors.carried(decoded("i + from + " + vector * lanes, vector));
            method.addStatement(vectors.store(value.code(), "panel", "i + panelAt + " + vector * lanes)
                    .text());
        }
        return TypeSpec.classBuilder(WIDENER).addMethod(method.endControlFlow().build());
    }

    private TypeSpec.Builder tile(StreamingRoutine shape) {
        int width = shape.panelWidth();
        int registers = shape.panels() * width / lanes;
        addOperand("left");
        addOperand("sums");
        begin(registers);
        for (int panel = 0; panel < shape.panels(); panel++) {
            method.addStatement("int from$L = from + $T.padded(depth) * $L", panel, Blocking.class, panel * width);
        }
        for (int sum = 0; sum < shape.rows() * registers; sum++) {
            declare("sum" + sum, vectors.broadcast(DType.F32, "ZEROS[" + sum + "]"));
        }
        beginSteps(width);
        for (int vector = 0; vector < registers; vector++) {
            String at = "i + from" + vector * lanes / width + " + " + vector * lanes % width;
            declare("b" + vector, decoded(at, vector).code());
        }
        method.addStatement("int k = i / $L", width);
        for (int row = 0; row < shape.rows(); row++) {
            declare("a" + row, vectors.broadcast(DType.F32, "left[k + leftAt + " + row * Blocking.LEFT_PITCH + "]"));
            for (int vector = 0; vector < registers; vector++) {
                String sum = "sum" + (row * registers + vector);
                List<Operand> terms = List.of(floats("a" + row), floats("b" + vector), vectors.carried(floats(sum)));
                method.addStatement("$L = $L", sum, vectors.apply(Fn.FMA, terms).text());
            }
        }
        method.endControlFlow();
        for (int sum = 0; sum < shape.rows() * registers; sum++) {
            String at = "sumsAt + " + (sum / registers * Blocking.SUMS_PITCH + sum % registers * lanes);
            method.addStatement(
                    vectors.store(vectors.carried(floats("sum" + sum)).code(), "sums", at)
                            .text());
        }
        return TypeSpec.classBuilder(TILE)
                .addField(JitHints.separateZeros("ZEROS", float.class, shape.rows() * registers))
                .addMethod(method.build());
    }

    private void addOperand(String name) {
        method.addParameter(float[].class, name).addParameter(int.class, name + "At");
    }

    /** Ends the parameters, and loads what stays in registers for so many vectors of columns. */
    private void begin(int registers) {
        method.addParameter(int.class, "depth")
                .addCode(JitHints.idleReturn("depth", ""))
                .addStatement("depth = depth & $L", Blocking.DEPTH_MASK)
                .addStatement(
                        "$1L[] codes = ($1L[]) codeArray",
                        JavaTypes.primitive(decoding.code().stored()));
        if (decoding.code().stored() == DType.F16) {
            declareCast("mask", DType.I32, vectors.broadcast(DType.I32, Integer.toString(WeightCode.F16_MASK)));
            declareCast(
                    "unit",
                    DType.F32,
                    vectors.broadcast(
                            DType.F32, Float.toHexString(decoding.code().unit()) + "f"));
        } else if (decoding.code() == WeightCode.U8) {
            declareCast("mask", DType.I32, vectors.broadcast(DType.I32, "255"));
        }
        for (int vector = 0; vector < registers; vector++) {
            if (decoding.centred()) {
                declareCast("zero" + vector, DType.F32, vectors.load(DType.F32, "zeros", "column + " + vector * lanes));
            }
            if (decoding.scaled()) {
                declareCast(
                        "scale" + vector, DType.F32, vectors.load(DType.F32, "scales", "column + " + vector * lanes));
            }
        }
    }

    /** Counts in codes, because JDK 17 leaves range checks in a short loop whose indices are multiples of its counter. */
    private void beginSteps(int width) {
        method.beginControlFlow("for (int i = 0; i < depth * $1L; i += $1L)", width);
    }

    private Operand decoded(String at, int vector) {
        Operand code = new Operand(vectors.loadNarrow(decoding.code().stored(), "codes", at), DType.I32);
        Operand value = switch (decoding.code()) {
            case RAISED_F16, FINITE_F16 -> apply(Fn.MUL, asFloats(masked(shifted(code, WeightCode.F16_SHIFT))), "unit");
            case BF16 -> asFloats(shifted(code, Short.SIZE));
            case I8 -> toFloats(code);
            case U8 -> toFloats(masked(code));
            case ANY_F16 -> throw new IllegalArgumentException("only plain loops widen " + decoding);
        };
        Operand centred = decoding.centred() ? apply(Fn.SUB, value, "zero" + vector) : value;
        return decoding.scaled() ? apply(Fn.MUL, centred, "scale" + vector) : centred;
    }

    private Operand shifted(Operand x, int count) {
        return new Operand(vectors.shift(Fn.SHIFT_LEFT, DType.I32, x, count), DType.I32);
    }

    private Operand masked(Operand x) {
        return apply(Fn.AND, x, "mask");
    }

    private Operand toFloats(Operand whole) {
        return vectors.carried(new Operand(vectors.intToFloat(vectors.carried(whole)), DType.F32));
    }

    private Operand asFloats(Operand bits) {
        return vectors.carried(new Operand(vectors.bitcast(bits, DType.F32), DType.F32));
    }

    private Operand apply(Fn fn, Operand x, String variable) {
        return new Operand(vectors.apply(fn, List.of(x, Operand.named(variable, x.lanes()))), x.lanes());
    }

    private void declareCast(String name, DType type, VectorCode value) {
        method.addStatement(
                "$T $L = $L",
                JavaTypes.vector(type),
                name,
                vectors.carried(new Operand(value, type)).code().text());
    }

    private void declare(String name, VectorCode value) {
        method.addStatement("$T $L = $L", JavaTypes.vector(DType.F32), name, value.text());
    }

    private static Operand floats(String variable) {
        return Operand.named(variable, DType.F32);
    }
}
