package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.hotspot.InliningBudget;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.VectorLoop;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.lower.Expansion;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stage as the call of a {@link VectorLoop} over full vectors, and leaves the rest of its {@code count} elements to the scalar form.
 * Masked accesses would allocate on JDK 17, and so would a vector that crossed a method boundary.
 */
final class VectorStageWriter extends StageWriter {
    private final VectorOps ops;
    private final InliningBudget budget;
    private final Supplier<String> scalarForm;
    private final @Nullable Sheet sheet;

    private final LoopClass loop = new LoopClass();

    /** The loop's own code before and after its rounds. That of the superclass is its caller's. */
    private final CodeBlock.Builder prologue = CodeBlock.builder();

    private final CodeBlock.Builder epilogue = CodeBlock.builder();

    /** The loads that the lines of a sheet share. */
    private final CodeBlock.Builder beforeLines = CodeBlock.builder();

    private final DType integers;
    private final int lanes;
    private final Map<Expr, Operand> locals = new HashMap<>();
    private final Map<List<Object>, Operand> broadcasts = new HashMap<>();

    /** Creates a writer that gets the name of the stage's scalar method, if it needs one, from the supplier. */
    VectorStageWriter(
            KernelClass owner,
            StagePlan plan,
            Spills spills,
            Stage stage,
            Supplier<String> scalarForm,
            @Nullable Sheet sheet) {
        super(owner, plan, spills, stage);
        this.ops = new VectorOps(owner.target());
        this.budget = new InliningBudget(owner.target());
        this.scalarForm = scalarForm;
        this.sheet = sheet;
        this.integers = stage.unit == Stage.Unit.VECTOR_64 ? DType.I64 : DType.I32;
        this.lanes = owner.target().lanes(integers);
    }

    /** A short loop ends on {@code !=}, so that C2 does not wrap it in the checks and extra loops that suit a long one. */
    CodeBlock write(boolean hasTail, boolean isShort) {
        writeBody();
        boolean mayStop = stage.mayFallBack();
        CodeBlock call = callOf(CodeBlock.builder()
                .add(JitHints.boundCount(Worker.STRIP))
                .addStatement("int i = $L", mayStop ? loop.number(int.class, "from", "done") : "0")
                .beginControlFlow("for (; i $L count; i += $L)", isShort ? "!=" : "<", lanes)
                .add(inLoop.build())
                .endControlFlow()
                .add(epilogue.build())
                .addStatement("return i"));
        CodeBlock.Builder code =
                CodeBlock.builder().add(beforeLoop.build()).addStatement("int whole = count & -$L", lanes);
        if (mayStop) {
            code.beginControlFlow("for (int done = 0; done < whole; done += $L)", lanes)
                    .addStatement("done = $L", call)
                    .add(afterLoop.build())
                    .addStatement("if (done < whole) $L(done, done + $L)", scalarForm.get(), lanes);
        } else {
            code.beginControlFlow("if (whole > 0)").addStatement(call).add(afterLoop.build());
        }
        code.endControlFlow();
        if (hasTail) {
            code.beginControlFlow("if (whole < count)")
                    .addStatement("$L(whole, count)", scalarForm.get())
                    .endControlFlow();
        }
        return code.build();
    }

    CodeBlock writeSheet(boolean hasTail) {
        writeBody();
        CodeBlock call = callOf(CodeBlock.builder()
                .beginControlFlow("for (int i = 0; i != count; i += $L)", lanes)
                .add(beforeLines.build())
                .beginControlFlow("for (int down = 0; down != $L; down++)", loop.lines("lines"))
                .add(inLoop.build())
                .endControlFlow()
                .endControlFlow()
                .addStatement("return count"));
        CodeBlock.Builder code = CodeBlock.builder()
                .add(beforeLoop.build())
                .addStatement("int whole = count & -$L", lanes)
                .addStatement(call);
        if (hasTail) {
            code.beginControlFlow(
                            "for (; whole < count && lines > 0; lines--, $L++)",
                            owner.variable(Objects.requireNonNull(sheet).lines()))
                    .addStatement("$L(whole, count)", scalarForm.get())
                    .endControlFlow();
        }
        return code.build();
    }

    private CodeBlock callOf(CodeBlock.Builder rounds) {
        CodeBlock.Builder body = CodeBlock.builder();
        if (budget.needsBallast()) {
            body.add(JitHints.ballast());
        }
        EmittedLoop emitted =
                loop.finish(body.add(prologue.build()).add(rounds.build()).build());
        owner.addLoop(stage, emitted, budget);
        return loop.call(emitted, "whole");
    }

    private void writeBody() {
        for (Expr expr : stage.values) {
            value(expr);
        }
        // Values are all read before any is written, since a store or a spill may reuse the place of one.
        List<Operand> stored =
                stage.stores.stream().map(store -> value(store.value())).toList();
        stage.folds.forEach(this::fold);
        stage.values.stream().filter(spills::has).forEach(this::spill);
        for (int i = 0; i < stored.size(); i++) {
            store(stage.stores.get(i), stored.get(i));
        }
    }

    private Address addressInLine(Buffer buffer, Index index, List<Index> guards) {
        Address at = address(buffer, index, guards);
        Size pitch =
                sheet == null ? Size.ZERO : Objects.requireNonNull(sheet.down().of(index));
        String array = loop.array(owner.storedType(buffer), at.array());
        String start = loop.start(at.start(), at.offset());
        String step = pitch.is(0)
                ? "i"
                : "i + down * " + loop.number(int.class, "pitch", "(int) " + IndexPrinter.factor(pitch));
        return new Address(array, start, step, at.offset());
    }

    private Address spillOf(Expr expr) {
        return new Address(loop.array(spills.type(expr), spills.name(expr)), "0", "i", 0);
    }

    private Operand value(Expr expr) {
        Operand local = locals.get(expr);
        if (local == null) {
            Stage home = plan.home(expr);
            if (!plan.slopes().varies(expr)) {
                local = expr.tag() == Form.Tag.CONSTANT
                        ? broadcast(expr.dtype(), JavaTypes.literal(expr))
                        : uniform(expr.dtype(), spills.name(expr));
            } else if (home != null && home.number < stage.number && spills.isReadBy(expr, stage)) {
                local = unspill(expr);
            } else {
                local = compute(expr);
            }
            locals.put(expr, local);
        }
        return local;
    }

    private Operand compute(Expr expr) {
        if (expr.form() instanceof Form.Load load) {
            Address at = addressInLine(load.buffer(), load.index(), load.guards());
            return load(expr, owner.storedType(load.buffer()), at);
        }
        if (expr.form() instanceof Form.Position position) {
            return position(expr, position.index());
        }
        return Expansion.of(expr)
                .map(expansion -> expand(expr, expansion))
                .orElseGet(() -> operation(expr, this::value));
    }

    private Operand operation(Expr expr, Function<Expr, Operand> operands) {
        Operand x = operands.apply(expr.operand(0));
        if (!(expr.form() instanceof Form.Apply apply)) {
            VectorCode code = expr.tag() == Form.Tag.CAST ? ops.intToFloat(x) : ops.bitcast(x, expr.dtype());
            return define(expr, expr.dtype(), code.equals(x.code()) ? code : converted(code, expr.dtype()));
        }
        Fn fn = apply.fn();
        if (fn == Fn.SHIFT_LEFT || fn == Fn.SHIFT_RIGHT) {
            Expr count = expr.operand(1);
            Object amount = count.tag() == Form.Tag.CONSTANT
                    ? Long.toString(count.longValue())
                    : operands.apply(count).code();
            return define(expr, expr.dtype(), ops.shift(fn, expr.dtype(), x, amount));
        }
        List<Operand> all = expr.operands().stream().map(operands).toList();
        for (int i = 0; (fn == Fn.MAX || fn == Fn.MIN) && expr.dtype().isFloat() && i < 2; i++) {
            Expr bound = expr.operand(i);
            if (bound.tag() == Form.Tag.CONSTANT && !Double.isNaN(bound.doubleValue())) {
                return define(expr, expr.dtype(), ops.clamp(fn, all.get(1 - i), all.get(i), bound.doubleValue()));
            }
        }
        boolean logic = fn != Fn.WHERE && expr.operand(0).dtype() == DType.BOOL;
        return define(
                expr,
                expr.dtype() == DType.BOOL ? x.lanes() : expr.dtype(),
                logic ? ops.logic(fn, all) : ops.apply(fn, all));
    }

    /** The cast weighs nothing, as it takes the place of the guard that C2 would put around its guess. */
    private VectorCode converted(VectorCode result, DType type) {
        return new VectorCode(ops.carried(new Operand(result, type)).code().text(), result.nodes());
    }

    private Operand expand(Expr call, Expansion expansion) {
        Operand argument = value(call.operand(0));
        inLoop.add("// $L\n", call.form(Form.Apply.class).fn());
        expansion
                .limit()
                .ifPresent(limit -> inLoop.beginControlFlow(
                                "if ($L)",
                                spend(ops.anyBeyond(
                                        argument, broadcast(call.dtype(), JavaTypes.literal(call.dtype(), limit)))))
                        .addStatement("break")
                        .endControlFlow());
        Map<Expr, Operand> steps = new HashMap<>();
        Function<Expr, Operand> lookUp = step -> step.tag() == Form.Tag.CONSTANT
                ? broadcast(step.dtype(), JavaTypes.literal(step))
                : steps.getOrDefault(step, argument);
        Operand last = argument;
        for (Expr step : expansion.steps()) {
            if (!step.operands().isEmpty()) {
                last = operation(step, lookUp);
                steps.put(step, last);
            }
        }
        return last;
    }

    private Operand load(Expr expr, DType stored, Address at) {
        if (stored == DType.BOOL) {
            return define(expr, integers, ops.loadMask(integers, at.array(), at.position()));
        }
        return define(
                expr,
                expr.dtype(),
                stored.bits() < Integer.SIZE
                        ? converted(ops.loadNarrow(stored, at.array(), at.position()), DType.I32)
                        : ops.load(stored, at.array(), at.position()));
    }

    private Operand position(Expr expr, Index index) {
        Size slope = Objects.requireNonNull(plan.slopes().of(index));
        String type = JavaTypes.primitive(integers);
        Operand steps = new Operand(
                ops.load(integers, loop.array(integers, type.toUpperCase(Locale.ROOT) + "_STEPS"), "i"), integers);
        if (!slope.is(1)) {
            Operand stride = uniform(integers, "(" + type + ") " + IndexPrinter.factor(slope));
            steps = new Operand(ops.apply(Fn.MUL, List.of(steps, stride)), integers);
        }
        Operand first = uniform(integers, "(" + type + ") (" + atStart.print(index) + ")");
        return define(expr, expr.dtype(), ops.apply(Fn.ADD, List.of(steps, first)));
    }

    /** Broadcasts a value that the kernel works out. */
    private Operand uniform(DType type, String argument) {
        return broadcast(type, loop.number(type.storageType(), "value", argument));
    }

    private Operand broadcast(DType type, String scalar) {
        List<Object> key = List.of(type.storageType(), scalar);
        Operand known = broadcasts.get(key);
        if (known == null) {
            boolean mask = type == DType.BOOL;
            VectorCode code = mask ? isSet(broadcast(integers, scalar + " ? 1 : 0")) : ops.broadcast(type, scalar);
            String name = newName("all");
            prologue.addStatement("$T $L = $L", mask ? JavaTypes.MASK : JavaTypes.vector(type), name, spend(code));
            known = Operand.named(name, mask ? integers : type);
            broadcasts.put(key, known);
        }
        return known;
    }

    private VectorCode isSet(Operand flags) {
        return ops.apply(Fn.NE, List.of(flags, broadcast(integers, "0")));
    }

    private CodeBlock spend(VectorCode code) {
        budget.spend(code.nodes());
        return code.text();
    }

    private Operand unspill(Expr expr) {
        DType spilled = spills.type(expr);
        if (expr.dtype() == DType.BOOL && spilled != DType.BOOL) {
            return define(
                    expr,
                    integers,
                    isSet(new Operand(ops.load(integers, spillOf(expr).array(), "i"), integers)));
        }
        return load(expr, spilled, spillOf(expr));
    }

    private void spill(Expr expr) {
        Operand local = value(expr);
        VectorCode vector = expr.dtype() == DType.BOOL
                ? ops.apply(Fn.WHERE, List.of(local, broadcast(integers, "1"), broadcast(integers, "0")))
                : local.code();
        inLoop.addStatement(spend(ops.store(vector, spillOf(expr).array(), "i")));
    }

    private void store(Store store, Operand value) {
        DType stored = owner.storedType(store.buffer());
        Address at = addressInLine(store.buffer(), store.index(), List.of());
        VectorCode vector =
                stored != DType.BOOL && stored.bits() < Integer.SIZE ? ops.narrow(stored, value) : value.code();
        inLoop.addStatement(spend(ops.store(vector, at.array(), at.position())));
    }

    private void fold(Sweep.Fold fold) {
        DType type = fold.value().dtype();
        Fn fn = fold.combiner().fn();
        String running = newName("running");
        String identity = JavaTypes.literal(type, fold.identity());
        prologue.addStatement("$T $L = $L", JavaTypes.vector(type), running, spend(ops.broadcast(type, identity)));
        Operand soFar = ops.carried(Operand.named(running, type));
        inLoop.addStatement("$L = $L", running, spend(ops.apply(fn, List.of(soFar, value(fold.value())))));

        String handedBack = owner.scratchArray(newName(JavaTypes.primitive(type) + "Lanes"), type, lanes);
        String array = loop.array(type, handedBack);
        boolean inAnyOrder = type == DType.I32 && fn != Fn.MUL;
        epilogue.addStatement(
                inAnyOrder
                        ? CodeBlock.of("$L[0] = $L", array, spend(ops.reduceLanes(fn, soFar)))
                        : spend(ops.store(soFar.code(), array, "0")));
        String total = inAnyOrder ? handedBack + "[0]" : combineLanes(fn, type, handedBack);
        afterLoop.addStatement(
                "$L = $L", fold.field(), new ScalarOps(owner).apply(fn, type, List.of(fold.field(), total)));
    }

    /** Combines the lanes as a tree of scalars, because {@code reduceLanes} has no defined order. */
    private String combineLanes(Fn fn, DType type, String array) {
        ScalarOps scalar = new ScalarOps(owner);
        List<String> parts = new ArrayList<>();
        for (int lane = 0; lane < lanes; lane++) {
            parts.add(array + "[" + lane + "]");
        }
        for (int next = 0; next + 1 < parts.size(); next += 2) {
            String pair = newName("pair");
            CodeBlock combined = scalar.apply(fn, type, parts.subList(next, next + 2));
            afterLoop.addStatement("$L $L = $L", JavaTypes.primitive(type), pair, combined);
            parts.add(pair);
        }
        return parts.get(parts.size() - 1);
    }

    private Operand define(Expr expr, DType laneType, VectorCode code) {
        String name = newName(expr);
        boolean shared =
                sheet != null && expr.tag() == Form.Tag.LOAD && !sheet.down().varies(expr);
        (shared ? beforeLines : inLoop)
                .addStatement(
                        "$T $L = $L",
                        expr.dtype() == DType.BOOL ? JavaTypes.MASK : JavaTypes.vector(laneType),
                        name,
                        spend(code));
        return Operand.named(name, laneType);
    }
}
