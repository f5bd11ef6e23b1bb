package dev.weft.cpu.internal.sweep;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.TypeLowering;
import dev.weft.cpu.internal.sweep.Stage.Unit;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes a sweep as a method that walks its range segment by segment, and calls a method for each stage on each. */
public final class SweepWriter {
    private static final int CUTS_PER_METHOD = 24;
    private static final int SHORT_LOOP_VECTORS = 4;

    private final KernelClass owner;
    private final Sweep sweep;
    private final StagePlan plan;
    private final Spills spills;

    private SweepWriter(KernelClass owner, Sweep sweep) {
        this.owner = owner;
        this.sweep = sweep;
        this.plan = new StagePlan(sweep, owner);
        this.spills = new Spills(plan, owner);
    }

    /** Adds the sweep to the class and returns the name of its method, which takes {@code (long from, long to)}. */
    public static String write(KernelClass owner, String purpose, Sweep sweep) {
        TypeLowering lowering = new TypeLowering();
        List<Sweep.Fold> folds = sweep.folds().stream()
                .map(fold -> new Sweep.Fold(fold.combiner(), lowering.rewrite(fold.value()), fold.field()))
                .toList();
        Sweep lowered = new Sweep(
                sweep.loop(), sweep.stores().stream().map(lowering::lower).toList(), folds, sweep.range());
        return new SweepWriter(owner, lowered).write(purpose);
    }

    private String write(String purpose) {
        String position = owner.variable(sweep.loop());
        CodeBlock.Builder code =
                CodeBlock.builder().beginControlFlow("while (from < to)").addStatement("$L = from", position);
        for (Stage stage : plan.stages()) {
            if (stage.unit == Unit.UNIFORM) {
                code.addStatement("$L()", owner.addMethod(MethodSpec.methodBuilder("uniform"), scalarForm(stage)));
            }
        }
        code.addStatement("int count = (int) Math.min(to - from, (long) STRIP)");
        List<CodeBlock> cuts = cuts();
        for (int first = 0; first < cuts.size(); first += CUTS_PER_METHOD) {
            CodeBlock.Builder body = CodeBlock.builder();
            cuts.subList(first, Math.min(cuts.size(), first + CUTS_PER_METHOD)).forEach(body::addStatement);
            MethodSpec.Builder signature =
                    MethodSpec.methodBuilder("cut").returns(int.class).addParameter(int.class, "count");
            code.addStatement(
                    "count = $L(count)",
                    owner.addMethod(signature, body.addStatement("return count").build()));
        }
        for (Stage stage : plan.stages()) {
            Optional<CodeBlock> copy = CopyStageWriter.write(owner, plan, spills, stage);
            if (copy.isPresent()) {
                MethodSpec.Builder signature = MethodSpec.methodBuilder("copy").addParameter(int.class, "count");
                code.addStatement("$L(count)", owner.addMethod(signature, copy.get()));
            } else if (stage.unit.isVector()) {
                code.addStatement("$L(count)", vectorMethod(stage, !cuts.isEmpty()));
            } else if (stage.unit == Unit.SCALAR) {
                code.addStatement("$L(0, count)", scalarMethod(stage));
            }
        }
        code.addStatement("from += count").endControlFlow();
        MethodSpec.Builder signature = MethodSpec.methodBuilder(purpose)
                .addParameter(long.class, "from")
                .addParameter(long.class, "to");
        return owner.addMethod(signature, code.build());
    }

    private List<CodeBlock> cuts() {
        IndexPrinter printer = new IndexPrinter(owner::variable, spills::uniform);
        List<CodeBlock> cuts = new ArrayList<>();
        plan.slopes().quotientCuts().forEach((division, slope) -> {
            String dividend = printer.print(division.dividend());
            String divisor = IndexPrinter.divisor(division.divisor());
            // Spelled out, a remainder by a constant becomes a multiplication even where the JIT inlines nothing.
            cuts.add(
                    slope.is(1) && division.dividend().isNonNegative()
                            ? CodeBlock.of("count = (int) Math.min((long) count, $1L - ($2L) % $1L)", divisor, dividend)
                            : CodeBlock.of(
                                    "count = whileQuotientStays(count, $L, $L, $L)",
                                    dividend,
                                    divisor,
                                    IndexPrinter.print(slope)));
        });
        plan.slopes()
                .signCuts()
                .forEach((index, slope) -> cuts.add(CodeBlock.of(
                        "count = whileSignStays(count, $L, $L)", printer.print(index), IndexPrinter.print(slope))));
        return cuts;
    }

    private String vectorMethod(Stage stage, boolean cut) {
        int lanes = owner.target().lanes(stage.unit == Unit.VECTOR_64 ? DType.I64 : DType.I32);
        boolean hasTail = cut
                || sweep.range() != Sweep.Range.ALIGNED
                || !sweep.loop().extent().mod(lanes).is(0);
        boolean isShort = sweep.loop().extent().isAtMost(Size.of((long) SHORT_LOOP_VECTORS * lanes));
        CodeBlock body =
                new VectorStageWriter(owner, plan, spills, stage, () -> scalarMethod(stage)).write(hasTail, isShort);
        return owner.addMethod(MethodSpec.methodBuilder("vectors").addParameter(int.class, "count"), body);
    }

    private String scalarMethod(Stage stage) {
        MethodSpec.Builder signature = MethodSpec.methodBuilder("scalars")
                .addParameter(int.class, "from")
                .addParameter(int.class, "to");
        return owner.addMethod(signature, scalarForm(stage));
    }

    private CodeBlock scalarForm(Stage stage) {
        return new ScalarStageWriter(owner, plan, spills, stage, sweep.loop()).write();
    }
}
