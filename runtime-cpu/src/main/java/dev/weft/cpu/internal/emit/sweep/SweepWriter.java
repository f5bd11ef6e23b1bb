package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.Stage.Unit;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.lower.LongExpansions;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes a sweep as a method that walks its range segment by segment, and calls a method for each stage on each. */
public final class SweepWriter {
    private static final int CUTS_PER_METHOD = 24;
    private static final int SHORT_LOOP_VECTORS = 4;

    /** A shorter loop gains less from shorter {@linkplain Latencies chains} than it pays for starting twice. */
    private static final int FEWEST_VECTORS_TO_CUT = 12;

    /** What a stage needs for a function's argument and result, and for the dearer steps among its own. */
    private static final int ROOM_BESIDE_A_FUNCTION = 10;

    private final KernelClass owner;
    private final Sweep sweep;
    private final StagePlan plan;
    private final Spills spills;

    private SweepWriter(KernelClass owner, Sweep sweep, StagePlan plan) {
        this.owner = owner;
        this.sweep = sweep;
        this.plan = plan;
        this.spills = new Spills(plan, owner);
    }

    /** Adds the sweep to the class and returns the name of its method, which takes {@code (long from, long to)}. */
    public static String write(KernelClass owner, String purpose, Sweep sweep) {
        boolean cutsChains = gainsByShortChains(sweep, owner.target());
        Sweep lowered = lower(owner, sweep, cutsChains);
        return new SweepWriter(owner, lowered, new StagePlan(lowered, owner, cutsChains)).write(purpose);
    }

    /**
     * Adds the sweep as a {@link Sheet}, if it suits one, and returns the name of a method that also takes {@code int
     * lines}: the number of steps of the other loop, from its current one.
     *
     * @param inPieces whether it is called on a few short pieces at a time, as a product's epilogue is, however long its loop
     */
    public static Optional<String> writeSheet(
            KernelClass owner, String purpose, Sweep sweep, Var lines, boolean inPieces) {
        Sweep lowered = lower(owner, sweep, false);
        StagePlan plan = new StagePlan(lowered, owner, false);
        return Sheet.of(lowered, plan, lines)
                .filter(sheet -> inPieces
                        || sheet.suitsWholeLines(
                                lowered, plan.stages().get(0).unit.lanes(owner.target())))
                .map(sheet -> new SweepWriter(owner, lowered, plan).write(purpose, sheet));
    }

    /** A pass that folds works on a row in the cache. Any other loop may be waiting for memory, which its own work then overlaps. */
    private static boolean gainsByShortChains(Sweep sweep, Target target) {
        long fewestElements = (long) FEWEST_VECTORS_TO_CUT * target.lanes(DType.F32);
        return !sweep.folds().isEmpty() && !sweep.loop().extent().isAtMost(Size.of(fewestElements - 1));
    }

    private static Sweep lower(KernelClass owner, Sweep sweep, boolean cutsChains) {
        Sweep lowered = sweep.lowerTypes();
        if (!owner.target().hasVectors()) {
            return lowered;
        }
        LongExpansions spelling = new LongExpansions(cutsChains ? 0 : owner.stageCapacity() - ROOM_BESIDE_A_FUNCTION);
        return lowered.rewrite(spelling::rewrite, spelling::rewrite);
    }

    private String write(String purpose, Sheet sheet) {
        Stage stage = plan.stages().get(0);
        VectorStageWriter writer = new VectorStageWriter(owner, plan, spills, stage, () -> scalarMethod(stage), sheet);
        CodeBlock.Builder code = CodeBlock.builder()
                .addStatement("$L = from", owner.variable(sweep.loop()))
                .addStatement("int count = (int) (to - from)")
                .add(writer.writeSheet(hasTail(stage)));
        String whole = owner.addMethod(overLines(purpose), code.build());
        return overlappedTail()
                .map(tail -> owner.addMethod(overLines(purpose), endingIn(tail, whole, ", lines")))
                .orElse(whole);
    }

    private Optional<OverlappedTail> overlappedTail() {
        return plan.stages().stream().anyMatch(stage -> stage.unit.isVector() && hasTail(stage))
                ? OverlappedTail.of(sweep, plan, owner)
                : Optional.empty();
    }

    /** Calls a sweep's method on the whole vectors of the range, and then on its last vector. */
    private static CodeBlock endingIn(OverlappedTail tail, String method, String moreArguments) {
        return CodeBlock.builder()
                .addStatement("long rest = (to - from) & $L", tail.lanes() - 1)
                .beginControlFlow("if (rest != 0 && $L)", tail.condition())
                .addStatement("$L(from, to - rest$L)", method, moreArguments)
                .addStatement("from = to - $L", tail.lanes())
                .endControlFlow()
                .addStatement("$L(from, to$L)", method, moreArguments)
                .build();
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
                code.addStatement("$L(count)", vectorMethod(stage));
            } else if (stage.unit == Unit.SCALAR) {
                code.addStatement("$L(0, count)", scalarMethod(stage));
            }
        }
        code.addStatement("from += count").endControlFlow();
        String whole = owner.addMethod(overRange(purpose), code.build());
        return overlappedTail()
                .map(tail -> owner.addMethod(overRange(purpose), endingIn(tail, whole, "")))
                .orElse(whole);
    }

    private static MethodSpec.Builder overLines(String purpose) {
        return overRange(purpose).addParameter(int.class, "lines");
    }

    private static MethodSpec.Builder overRange(String purpose) {
        return MethodSpec.methodBuilder(purpose)
                .addParameter(long.class, "from")
                .addParameter(long.class, "to");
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

    private boolean hasTail(Stage stage) {
        return plan.slopes().hasCuts()
                || sweep.range() != Sweep.Range.ALIGNED
                || !sweep.loop().extent().mod(stage.unit.lanes(owner.target())).is(0);
    }

    private String vectorMethod(Stage stage) {
        int lanes = stage.unit.lanes(owner.target());
        boolean isShort = sweep.loop().extent().isAtMost(Size.of((long) SHORT_LOOP_VECTORS * lanes));
        VectorStageWriter writer = new VectorStageWriter(owner, plan, spills, stage, () -> scalarMethod(stage), null);
        CodeBlock body = writer.write(hasTail(stage), isShort);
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
