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

/** A left operand that tiles can read where it lies: a plain matrix or, like an image's patches, one in {@link Runs}. */
public record LeftInPlace(int pitch, Size rows, Size depth) {
    private static final int LARGEST_PITCH = 1 << 24;

    /**
     * How an index moves along one loop.
     *
     * @param length the slope holds between any two neighbouring multiples of this
     */
    private record Run(long slope, Size length) {}

    public static Optional<LeftInPlace> of(ContractionKernel kernel) {
        if (!(kernel.left().form() instanceof Form.Load load)
                || !load.guards().isEmpty()
                || !kernel.left().dependencies().isEmpty()) {
            return Optional.empty();
        }
        Run rows = run(kernel.left(), load, kernel.m());
        Run depth = run(kernel.left(), load, kernel.k());
        return rows == null || depth == null || depth.slope != 1 || rows.slope <= 0 || rows.slope > LARGEST_PITCH
                ? Optional.empty()
                : Optional.of(new LeftInPlace((int) rows.slope, rows.length, depth.length));
    }

    public Runs evaluate(ToLongFunction<String> sizes) {
        return new Runs(pitch, rows.evaluate(sizes), depth.evaluate(sizes));
    }

    static void emitLocator(KernelClass owner, ContractionKernel kernel) {
        Form.Load load = kernel.left().form(Form.Load.class);
        owner.override(MethodSpec.methodBuilder("locateLeft")
                .returns(int.class)
                .addParameter(long.class, "row")
                .addParameter(long.class, "depth")
                .addStatement("$L = row", owner.variable(kernel.m()))
                .addStatement("$L = depth", owner.variable(kernel.k()))
                .addStatement("line = $L", owner.array(load.buffer()))
                .addStatement(
                        "return (int) ($L)", new IndexPrinter(owner::variable, Object::toString).print(load.index())));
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
