package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Tile;
import dev.weft.internal.graph.Fn;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits the innermost loop of matrix products: a tile of sums held in registers, with every stride a constant. */
public final class TileEmitter {
    private static final String CLASS_NAME = "RegisterTile";

    /** With 16 registers, a tile of 12 sums leaves room for a row of the right operand and two broadcasts. */
    private static final int ROWS_BETWEEN_FENCES = 2;

    private final DType type;
    private final Blocking blocking;
    private final Tile.Shape shape;
    private final VectorOps vectors;
    private final boolean fused;
    private final int lanes;
    private final TypeName register;

    /** Steps of the depth in one round of the loop. Two with a product and a sum for each term are more than C2 inlines. */
    private final int steps;

    private TileEmitter(Target target, Blocking blocking, Tile.Shape shape) {
        this.type = blocking.type();
        this.blocking = blocking;
        this.shape = shape;
        this.vectors = new VectorOps(target);
        this.fused = target.fuses(type);
        this.lanes = target.lanes(type);
        this.register = JavaTypes.vector(type);
        this.steps = fused ? Blocking.DEPTH_STEP : 1;
    }

    public static JavaSource emit(Target target, Blocking blocking, Tile.Shape shape) {
        return JavaSource.of(CLASS_NAME, emitClass(target, blocking, shape));
    }

    static TypeSpec.Builder emitClass(Target target, Blocking blocking, Tile.Shape shape) {
        return new TileEmitter(target, blocking, shape).emit();
    }

    private TypeSpec.Builder emit() {
        int registers = shape.panels() * blocking.panelWidth() / lanes;
        MethodSpec.Builder method = MethodSpec.methodBuilder("multiply")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .returns(long.class)
                .addCode(JitHints.idleReturn("depth + 1", "0L"));
        List.of("left", "right", "sums").forEach(operand -> addOperand(method, type, operand));
        addOperand(method.addParameter(int.class, "depth"), type, "ahead");
        method.addParameter(int.class, "aheadStride")
                .addStatement("$L seen = 0", type.bits() == Long.SIZE ? "long" : "int")
                .addComment("The masks change nothing, but let the JIT fold every constant offset into its load.")
                .addStatement("leftAt = leftAt & $L", Tile.LAST_LEFT_POSITION)
                .addStatement("depth = depth & $L", Blocking.DEPTH_MASK);
        for (int panel = 1; panel < shape.panels(); panel++) {
            method.addStatement("int rightAt$L = rightAt + depth * $L", panel, panel * blocking.panelWidth());
        }
        forEachSum(
                registers,
                (row, column) -> method.addStatement(
                        "$T sum$L_$L = $L",
                        register,
                        row,
                        column,
                        broadcast("ZEROS[" + (row * registers + column) + "]")));

        method.beginControlFlow("for (int k = 0; k < depth; k += $L)", steps);
        method.addStatement(
                        "seen = seen | $L(ahead[aheadAt])",
                        type == DType.F32
                                ? "Float.floatToRawIntBits"
                                : type == DType.F64 ? "Double.doubleToRawLongBits" : "")
                .addStatement("aheadAt = aheadAt + aheadStride$L", steps == 1 ? " * (k & 1)" : "");
        for (int step = 0; step < steps; step++) {
            addStep(method, registers, step);
        }
        method.endControlFlow();

        forEachSum(registers, (row, column) -> {
            int offset = row * Blocking.SUMS_PITCH + column * lanes;
            String sum = "sum" + row + "_" + column;
            method.addStatement(
                    "$L.intoArray(sums, sumsAt + $L)",
                    vectors.carried(vector(sum)).code().text(),
                    offset);
        });
        return TypeSpec.classBuilder(CLASS_NAME)
                .addJavadoc("Multiplies a $L by $L tile of $L.\n", shape.rows(), registers * lanes, type)
                .addSuperinterface(ClassName.get(Tile.class))
                .addField(JitHints.separateZeros("ZEROS", type.storageType(), shape.rows() * registers))
                .addMethod(method.addStatement("return seen").build());
    }

    /** Adds the parameters for an array and a position in it, and casts the array. */
    static void addOperand(MethodSpec.Builder method, DType type, String name) {
        method.addParameter(Object.class, name + "Array")
                .addParameter(int.class, name + "At")
                .addStatement("$1L[] $2L = ($1L[]) $2LArray", JavaTypes.primitive(type), name);
    }

    private void addStep(MethodSpec.Builder method, int registers, int step) {
        int width = blocking.panelWidth();
        for (int column = 0; column < registers; column++) {
            int panel = column * lanes / width;
            String at = "k * " + width + " + rightAt" + (panel == 0 ? "" : panel);
            CodeBlock value = load("right", at, step * width + column * lanes % width);
            method.addStatement("$T b$L_$L = $L", register, step, column, value);
        }
        for (int row = 0; row < shape.rows(); row++) {
            String a = "a" + step + "_" + row;
            Tile.Layout left = shape.left();
            String at = (left.depthPitch() == 1 ? "k" : "k * " + left.depthPitch())
                    + " + leftAt + "
                    + (row * left.rowPitch() + step * left.depthPitch());
            method.addStatement("$T $L = $L", register, a, broadcast("left[" + at + "]"));
            for (int column = 0; column < registers; column++) {
                String sum = "sum" + row + "_" + column;
                method.addStatement("$L = $L", sum, multiplyAdd(a, "b" + step + "_" + column, sum));
            }
            boolean lastRow = row == shape.rows() - 1;
            if (lastRow ? step < steps - 1 : row % ROWS_BETWEEN_FENCES == ROWS_BETWEEN_FENCES - 1) {
                method.addCode(JitHints.fence("k", Blocking.MAX_DEPTH + 2 * (step * shape.rows() + row)));
            }
        }
    }

    private void forEachSum(int registers, SumVisitor visitor) {
        for (int row = 0; row < shape.rows(); row++) {
            for (int column = 0; column < registers; column++) {
                visitor.visit(row, column);
            }
        }
    }

    private CodeBlock broadcast(String scalar) {
        return vectors.broadcast(type, scalar).text();
    }

    private CodeBlock load(String array, String at, int offset) {
        return vectors.load(type, array, at + " + " + offset).text();
    }

    private CodeBlock multiplyAdd(String x, String y, String sum) {
        VectorOps.Operand soFar = fused ? vector(sum) : vectors.carried(vector(sum));
        return vectors.apply(Fn.FMA, List.of(vector(x), vector(y), soFar)).text();
    }

    private VectorOps.Operand vector(String name) {
        return VectorOps.Operand.named(name, type);
    }

    private interface SumVisitor {
        void visit(int row, int column);
    }
}
