package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.Transposer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.lang.model.element.Modifier;

/** Emits the {@link Transposer} for one element type. */
public final class TransposerEmitter {
    private static final String CLASS_NAME = "BlockTransposer";
    private static final int PLAIN_LINES = 8;

    private final DType type;
    private final VectorOps vectors;
    private final int lanes;
    private final TypeSpec.Builder owner = TypeSpec.classBuilder(CLASS_NAME).addSuperinterface(Transposer.class);

    private TransposerEmitter(Target target, DType type) {
        this.type = type;
        this.vectors = new VectorOps(target);
        this.lanes = target.lanes(type);
    }

    /** Emits the form that turns square blocks in registers if the target can, and otherwise moves single elements. */
    public static JavaSource emit(Target target, DType type) {
        TransposerEmitter emitter = new TransposerEmitter(target, type);
        return emitter.source(target.shuffles(type) ? emitter.byBlocks() : byElements());
    }

    private JavaSource source(CodeBlock body) {
        MethodSpec.Builder transpose = MethodSpec.methodBuilder("transpose")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .addParameter(Object.class, "source");
        addInts(transpose, "sourceAt", "sourcePitch").addParameter(Object.class, "target");
        addInts(transpose, "at", "pitch", "lines", "length")
                .addStatement("$1L[] from = ($1L[]) source", JavaTypes.primitive(type))
                .addStatement("$1L[] to = ($1L[]) target", JavaTypes.primitive(type));
        return JavaSource.of(CLASS_NAME, owner.addMethod(transpose.addCode(body).build()));
    }

    private static CodeBlock byElements() {
        CodeBlock.Builder code = CodeBlock.builder().addStatement("int line = 0");
        for (int together : List.of(PLAIN_LINES, 1)) {
            code.beginControlFlow("for (; line + $1L <= lines; line += $1L)", together)
                    .addStatement("int first = sourceAt + line * sourcePitch")
                    .beginControlFlow("for (int i = 0, column = at + line; i < length; i++, column += pitch)");
            for (int line = 0; line < together; line++) {
                code.addStatement("to[column + $1L] = from[first + $1L * sourcePitch + i]", line);
            }
            code.endControlFlow().endControlFlow();
        }
        return code.build();
    }

    /** The last block in each direction overlaps the one before it, which spares a scalar edge. */
    private CodeBlock byBlocks() {
        owner.addMethod(turnLines());
        return CodeBlock.builder()
                .beginControlFlow("if (lines < $1L || (length > 0 && length < $1L))", lanes)
                .add(byElements())
                .addStatement("return")
                .endControlFlow()
                .beginControlFlow("for (int next = 0; next < lines; next += $L)", lanes)
                .addStatement("int line = Math.min(next, lines - $L)", lanes)
                .addStatement("turn(from, sourceAt + line * sourcePitch, sourcePitch, to, at + line, pitch, length)")
                .endControlFlow()
                .build();
    }

    private MethodSpec turnLines() {
        Class<?> array = type.storageType().arrayType();
        MethodSpec.Builder turn = MethodSpec.methodBuilder("turn")
                .addModifiers(Modifier.PRIVATE, Modifier.STATIC)
                .addParameter(array, "from");
        addInts(turn, "sourceAt", "sourcePitch").addParameter(array, "to");
        addInts(turn, "at", "pitch", "length")
                .addCode(JitHints.idleReturn("length", ""))
                .beginControlFlow("for (int next = 0; next < length; next += $L)", lanes)
                .addStatement("int i = Math.min(next, length - $L)", lanes)
                .addStatement("int place = sourceAt + i");
        for (int line = 0; line < lanes; line++) {
            turn.addStatement(
                            "$T line$L = $L",
                            JavaTypes.vector(type),
                            line,
                            vectors.load(type, "from", "place").text())
                    .addStatement("place = place + sourcePitch");
        }
        turn.addStatement("$T swapped", JavaTypes.vector(type));
        for (int side = lanes / 2; side > 0; side /= 2) {
            swapCorners(turn, side);
        }
        turn.addStatement("place = at + i * pitch");
        for (int line = 0; line < lanes; line++) {
            turn.addStatement("line$L.intoArray(to, place)", line).addStatement("place = place + pitch");
        }
        return turn.endControlFlow().build();
    }

    /** In every square of twice this side, swaps the upper right corner with the lower left one. */
    private void swapCorners(MethodSpec.Builder turn, int side) {
        String right = "RIGHT_" + side;
        String across = "ACROSS_" + side;
        addConstant(JavaTypes.MASK, right, "boolean", lane -> (lane & side) != 0);
        addConstant(JavaTypes.SHUFFLE, across, "int", lane -> lane ^ side);
        for (int upper = 0; upper < lanes; upper++) {
            if ((upper & side) == 0) {
                int lower = upper + side;
                turn.addStatement("swapped = line$L.blend(line$L, $L).rearrange($L)", lower, upper, right, across)
                        .addStatement("line$1L = line$1L.blend(swapped, $2L)", upper, right)
                        .addStatement("line$1L = swapped.blend(line$1L, $2L)", lower, right);
            }
        }
    }

    private void addConstant(ClassName kind, String name, String element, IntFunction<Object> lane) {
        String values =
                IntStream.range(0, lanes).mapToObj(lane).map(Object::toString).collect(Collectors.joining(", "));
        owner.addField(FieldSpec.builder(kind, name, Modifier.STATIC, Modifier.FINAL)
                .initializer("$T.fromArray($L, new $L[] {$L}, 0)", kind, vectors.species(type), element, values)
                .build());
    }

    private static MethodSpec.Builder addInts(MethodSpec.Builder method, String... names) {
        List.of(names).forEach(name -> method.addParameter(int.class, name));
        return method;
    }
}
