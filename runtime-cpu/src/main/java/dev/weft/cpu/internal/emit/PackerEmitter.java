package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Packer;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits the {@link Packer} for one blocking. */
public final class PackerEmitter {
    private static final String CLASS_NAME = "PanelPacker";
    private static final String EACH_LINE = "for (int line = 0; line < lines; line++)";
    private static final int STRIP_VECTORS = 4;

    private PackerEmitter() {}

    public static JavaSource emit(Target target, Blocking blocking) {
        DType type = blocking.type();
        int width = blocking.panelWidth();
        int lanes = target.lanes(type);
        MethodSpec.Builder deal = linesSignature("dealRows", type)
                .beginControlFlow(EACH_LINE)
                .addStatement("int place = at + line * $L", width)
                .beginControlFlow("for (int first = 0; first < length; first += $L)", width);
        for (int lane = 0; lane < width; lane += lanes) {
            deal.addStatement(
                    "$L.intoArray(to, place + $L)",
                    new VectorOps(target)
                            .load(type, "from", "first + sourceAt + " + lane)
                            .text(),
                    lane);
        }
        deal.addStatement("place += pitch")
                .endControlFlow()
                .addStatement("sourceAt += sourcePitch")
                .endControlFlow();
        return JavaSource.of(
                CLASS_NAME,
                TypeSpec.classBuilder(CLASS_NAME)
                        .addSuperinterface(Packer.class)
                        .addMethod(deal.build())
                        .addMethod(copyLines(target, type))
                        .addMethod(addLines(target, type)));
    }

    private static MethodSpec addLines(Target target, DType type) {
        int lanes = target.lanes(type);
        VectorOps vectors = new VectorOps(target);
        return linesSignature("addLines", type)
                .beginControlFlow(EACH_LINE)
                .beginControlFlow("for (int i = 0; i < length; i += $L)", lanes)
                .addStatement(CodeBlock.of(
                        "$L.add($L).intoArray(to, at + i)",
                        vectors.load(type, "from", "sourceAt + i").text(),
                        vectors.load(type, "to", "at + i").text()))
                .endControlFlow()
                .addStatement("at += pitch")
                .addStatement("sourceAt += sourcePitch")
                .endControlFlow()
                .build();
    }

    /** The last vector of a line overlaps the one before it, which spares a scalar tail. */
    private static MethodSpec copyLines(Target target, DType type) {
        int lanes = target.lanes(type);
        MethodSpec.Builder copy = linesSignature("copyLines", type);

        copy.beginControlFlow("if (length >= $L)", lanes)
                .addStatement("int last = length - $L", lanes)
                .beginControlFlow("for (int first = 0; first < length; first += $L)", STRIP_VECTORS * lanes)
                .addStatement(
                        "int vectors = Math.min($L, (length - first + $L) / $L)", STRIP_VECTORS, lanes - 1, lanes);
        for (int vectors = 1; vectors <= STRIP_VECTORS; vectors++) {
            copy.addCode(copyStrip(target, type, vectors));
        }
        copy.endControlFlow().addStatement("return").endControlFlow();
        return copy.beginControlFlow(EACH_LINE)
                .addStatement("System.arraycopy(from, sourceAt + line * sourcePitch, to, at + line * pitch, length)")
                .endControlFlow()
                .build();
    }

    /** Neighbouring vectors are read together, because the lines may be far apart and out of the cache. */
    private static CodeBlock copyStrip(Target target, DType type, int vectors) {
        int lanes = target.lanes(type);
        CodeBlock.Builder strip = CodeBlock.builder()
                .beginControlFlow("if (vectors == $L)", vectors)
                .addStatement("int end = Math.min(first + $L, last)", (vectors - 1) * lanes)
                .beginControlFlow(EACH_LINE);
        for (int vector = 0; vector < vectors; vector++) {
            String offset = vector == vectors - 1 ? "end" : "first + " + vector * lanes;
            CodeBlock value = new VectorOps(target)
                    .load(type, "from", "sourceAt + line * sourcePitch + " + offset)
                    .text();
            strip.addStatement("$L.intoArray(to, at + line * pitch + $L)", value, offset);
        }
        return strip.endControlFlow().endControlFlow().build();
    }

    private static MethodSpec.Builder linesSignature(String name, DType type) {
        MethodSpec.Builder method = signature(name, type, "length");
        List.of("pitch", "sourceAt", "sourcePitch", "lines").forEach(each -> method.addParameter(int.class, each));
        return method;
    }

    private static MethodSpec.Builder signature(String name, DType type, String count) {
        return MethodSpec.methodBuilder(name)
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .addParameter(Object.class, "source")
                .addParameter(int.class, count)
                .addParameter(Object.class, "target")
                .addParameter(int.class, "at")
                .addCode(JitHints.idleReturn(count, ""))
                .addStatement("$1L[] from = ($1L[]) source", JavaTypes.primitive(type))
                .addStatement("$1L[] to = ($1L[]) target", JavaTypes.primitive(type));
    }
}
