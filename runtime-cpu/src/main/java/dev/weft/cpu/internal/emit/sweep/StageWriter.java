package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** What the scalar and the vector form of a stage share: local names, and the set-up of addresses before the loop. */
abstract class StageWriter {
    /** Element {@code i} of a segment is at {@code array[start + step + offset]}. */
    record Address(String array, String start, String step, long offset) {
        String position() {
            return (start.equals("0") ? step : start + " + " + step)
                    + (offset == 0 ? "" : " + " + JavaTypes.literal(DType.I32, offset));
        }

        String first() {
            return offset == 0 ? start : start + " + " + JavaTypes.literal(DType.I32, offset);
        }
    }

    private static final int LARGEST_OFFSET = 1 << 18;

    protected final KernelClass owner;
    protected final StagePlan plan;
    protected final Spills spills;
    protected final Stage stage;
    protected final CodeBlock.Builder beforeLoop = CodeBlock.builder();
    protected final CodeBlock.Builder inLoop = CodeBlock.builder();
    protected final CodeBlock.Builder afterLoop = CodeBlock.builder();

    /** Prints an index at the first element of the segment. */
    protected final IndexPrinter atStart;

    private final Map<List<String>, String> hoisted = new HashMap<>();
    private final Map<String, Integer> nameCounts = new HashMap<>();

    StageWriter(KernelClass owner, StagePlan plan, Spills spills, Stage stage) {
        this.owner = owner;
        this.plan = plan;
        this.spills = spills;
        this.stage = stage;
        this.atStart = new IndexPrinter(owner::variable, spills::uniform);
    }

    protected final String newName(String stem) {
        return stem + (nameCounts.merge(stem, 1, Integer::sum) - 1);
    }

    protected final String newName(Expr expr) {
        String stem = expr.form() instanceof Form.Apply apply
                ? apply.fn().name()
                : expr.tag().name();
        return newName(stem.toLowerCase(Locale.ROOT) + "_");
    }

    /** Evaluates code once, before the loop, and returns the name of the result. */
    protected final String hoist(String type, String stem, String value) {
        return hoisted.computeIfAbsent(List.of(type, value), absent -> {
            String name = newName(stem);
            beforeLoop.addStatement("$L $L = $L", type, name, value);
            return name;
        });
    }

    protected final String array(Buffer buffer) {
        return hoist(JavaTypes.primitive(owner.storedType(buffer)) + "[]", "data", owner.array(buffer));
    }

    protected final String scratch(Expr spilled) {
        return hoist(JavaTypes.primitive(spills.type(spilled)) + "[]", "scratch", spills.name(spilled));
    }

    /** Sets up a strided access. Where its guards fail, it is pointed at zeros instead, which keeps the loop plain. */
    protected final Address address(Buffer buffer, Index index, List<Index> guards) {
        Size slope = Objects.requireNonNull(plan.slopes().of(index));
        String array = array(buffer);
        // Accesses that differ by a constant share their start, and with it a register and most of their range checks.
        Size shift = index.offset();
        long offset = guards.isEmpty() && shift.isConstant() && Math.abs(shift.constant()) < LARGEST_OFFSET
                ? shift.constant()
                : 0;
        String start = owner.place(buffer, atStart.print(index.plus(Size.of(-offset))));
        String stride = slope.isConstant()
                ? JavaTypes.literal(DType.I32, slope.constant())
                : "(int) " + IndexPrinter.factor(slope);
        if (!guards.isEmpty()) {
            String stored = JavaTypes.primitive(owner.storedType(buffer));
            String valid = hoist("boolean", "valid", atStart.printGuards(guards));
            array = hoist(
                    stored + "[]", "data", valid + " ? " + array + " : " + stored.toUpperCase(Locale.ROOT) + "_ZEROS");
            start = valid + " ? " + start + " : 0";
            stride = valid + " ? " + stride + " : 0";
        }
        String step = slope.is(1) ? "i" : "i * " + hoist("int", "stride", stride);
        return new Address(array, hoist("int", "at", start), step, offset);
    }
}
