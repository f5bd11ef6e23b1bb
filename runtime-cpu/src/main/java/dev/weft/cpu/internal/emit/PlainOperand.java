package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.MethodSpec;
import dev.weft.cpu.internal.launch.Runs;
import dev.weft.cpu.internal.sweep.IndexPrinter;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Slopes;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An operand that needs no arithmetic: a matrix in a buffer or, like an image's patches, one in {@link Runs}. */
public record PlainOperand(int pitch, Size lines, Size length) {
    private static final int LARGEST_PITCH = 1 << 24;

    /**
     * How an index moves along one loop.
     *
     * @param length the slope holds between any two neighbouring multiples of this
     */
    private record Run(long slope, Size length) {}

    /** Describes an operand of a product by the lines in which it is fetched, along its depth or its other loop. */
    public static Optional<PlainOperand> fetched(Expr operand, Var outer, Var depth) {
        return Lines.liesAlongDepth(operand, outer, depth) ? of(operand, outer, depth) : of(operand, depth, outer);
    }

    public static boolean isLeftTransposed(ContractionKernel kernel) {
        return !Lines.liesAlongDepth(kernel.left(), kernel.m(), kernel.k());
    }

    public Runs evaluate(ToLongFunction<String> sizes) {
        return new Runs(pitch, lines.evaluate(sizes), length.evaluate(sizes));
    }

    public static Optional<PlainOperand> of(Expr operand, Var across, Var along) {
        if (!(operand.form() instanceof Form.Load load)
                || !load.guards().isEmpty()
                || !operand.dependencies().isEmpty()) {
            return Optional.empty();
        }
        Run lines = run(operand, load, across);
        Run line = run(operand, load, along);
        return lines == null || line == null || line.slope != 1 || lines.slope <= 0 || lines.slope > LARGEST_PITCH
                ? Optional.empty()
                : Optional.of(new PlainOperand((int) lines.slope, lines.length, line.length));
    }

    /** Adds the method that finds an element of a line, if the operand is plain. */
    static void emitLocator(KernelClass owner, String name, Expr operand, Var across, Var along) {
        if (of(operand, across, along).isEmpty()) {
            return;
        }
        Form.Load load = operand.form(Form.Load.class);
        owner.override(MethodSpec.methodBuilder(name)
                .returns(int.class)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addStatement("$L = fixed", owner.variable(across))
                .addStatement("$L = from", owner.variable(along))
                .addStatement("line = $L", owner.array(load.buffer()))
                .addStatement(
                        "return $L",
                        owner.place(
                                load.buffer(),
                                new IndexPrinter(owner::variable, Object::toString).print(load.index()))));
    }

    private static @Nullable Run run(Expr operand, Form.Load load, Var loop) {
        Slopes slopes = new Slopes(loop, List.of(operand), List.of());
        Size slope = slopes.stride(load);
        Size length = loop.extent();
        for (Part.Division cut : slopes.quotientCuts().keySet()) {
            if (!cut.dividend().equals(Index.of(loop))) {
                return null;
            } else if (length.divideExactly(cut.divisor()).isPresent()) {
                length = cut.divisor();
            } else if (cut.divisor().divideExactly(length).isEmpty()) {
                return null;
            }
        }
        return slope != null && slope.isConstant() ? new Run(slope.constant(), length) : null;
    }
}
