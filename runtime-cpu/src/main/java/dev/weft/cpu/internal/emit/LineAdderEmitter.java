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
import dev.weft.cpu.internal.product.LineAdder;
import dev.weft.cpu.internal.product.LineAdderRoutine;
import dev.weft.internal.graph.Fn;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits a {@link LineAdder}. */
final class LineAdderEmitter {
    private static final String CLASS_NAME = "VectorLineAdder";

    private final DType type;
    private final VectorOps vectors;
    private final int lanes;
    private final MethodSpec.Builder method =
            MethodSpec.methodBuilder("add").addAnnotation(Override.class).addModifiers(Modifier.PUBLIC);

    private LineAdderEmitter(Target target, DType type) {
        this.type = type;
        this.vectors = new VectorOps(target);
        this.lanes = target.lanes(type);
    }

    static JavaSource emit(Target target, LineAdderRoutine routine) {
        MethodSpec method = new LineAdderEmitter(target, routine.element()).emit();
        return JavaSource.of(
                CLASS_NAME,
                TypeSpec.classBuilder(CLASS_NAME)
                        .addSuperinterface(routine.type())
                        .addMethod(method));
    }

    private MethodSpec emit() {
        method.addCode(JitHints.idleReturn("count", ""));
        List.of("factors", "lines", "sums").forEach(name -> TileEmitter.addOperand(method, type, name));
        List.of("pitch", "count", "length").forEach(name -> method.addParameter(int.class, name));
        method.addStatement("int whole = length & $L", -lanes);
        addLoop(LineAdder.LINES);
        addLoop(1);
        return method.build();
    }

    /** Takes so many lines at a time, for as long as there are enough. */
    private void addLoop(int lines) {
        method.beginControlFlow("for (; count >= $1L; count -= $1L)", lines);
        VectorCode sum = vectors.load(type, "sums", "i + sumsAt");
        for (int line = 0; line < lines; line++) {
            method.addStatement(
                            "$T factor$L = $L",
                            JavaTypes.vector(type),
                            line,
                            vectors.broadcast(type, "factors[factorsAt + " + line + "]")
                                    .text())
                    .addStatement("int at$1L = linesAt + $1L * pitch", line);
            Operand term = new Operand(vectors.load(type, "lines", "i + at" + line), type);
            sum = vectors.apply(Fn.FMA, List.of(Operand.named("factor" + line, type), term, new Operand(sum, type)));
        }
        method.beginControlFlow("for (int i = 0; i < whole; i += $L)", lanes)
                .addStatement(vectors.store(sum, "sums", "i + sumsAt").text())
                .endControlFlow()
                .beginControlFlow("for (int i = whole; i < length; i++)")
                .beginControlFlow("for (int j = 0; j < $L; j++)", lines)
                .addStatement(
                        "sums[sumsAt + i] = Math.fma(factors[factorsAt + j], lines[at0 + j * pitch + i], sums[sumsAt + i])")
                .endControlFlow()
                .endControlFlow()
                .addStatement("factorsAt += $L", lines)
                .addStatement("linesAt += $L * pitch", lines)
                .endControlFlow();
    }
}
