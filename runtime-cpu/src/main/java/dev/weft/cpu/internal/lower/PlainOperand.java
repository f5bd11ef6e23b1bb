package dev.weft.cpu.internal.lower;

import dev.weft.cpu.internal.product.Runs;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An operand that needs no arithmetic: a matrix in a buffer or, like an image's patches, one in {@link Runs}. */
public record PlainOperand(int pitch, Size lines, Size length) {
    private static final int LARGEST_PITCH = 1 << 24;

    /** Pieces of so few elements, or of so few short lines, cost more to find than to compute. */
    private static final Size BRIEF_RUN = Size.of(3);

    private static final Size SHORT_LINE = Size.of(7);

    /**
     * How an index moves along one loop.
     *
     * @param length the slope holds between any two neighbouring multiples of this
     */
    private record Run(long slope, Size length) {
        boolean isBrief(Var loop) {
            return !length.equals(loop.extent()) && length.isAtMost(BRIEF_RUN);
        }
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
        Run lines = run(load.index(), across);
        Run line = run(load.index(), along);
        if (lines == null || line == null || line.slope != 1 || lines.slope <= 0 || lines.slope > LARGEST_PITCH) {
            return Optional.empty();
        }
        boolean crumbs = line.isBrief(along) || (lines.isBrief(across) && line.length.isAtMost(SHORT_LINE));
        return crumbs ? Optional.empty() : Optional.of(new PlainOperand((int) lines.slope, lines.length, line.length));
    }

    private static @Nullable Run run(Index index, Var loop) {
        Size slope = Size.ZERO;
        Size length = loop.extent();
        for (Part part : index.terms().keySet()) {
            if (part.equals(loop)) {
                slope = slope.plus(index.weight(part));
            } else if (part instanceof Part.Division cut && cut.dividend().hasLeaf(loop::equals)) {
                if (!cut.dividend().equals(Index.of(loop))) {
                    return null;
                } else if (length.divideExactly(cut.divisor()).isPresent()) {
                    length = cut.divisor();
                } else if (cut.divisor().divideExactly(length).isEmpty()) {
                    return null;
                }
                slope = cut.remainder() ? slope.plus(index.weight(part)) : slope;
            }
        }
        return slope.isConstant() ? new Run(slope.constant(), length) : null;
    }
}
