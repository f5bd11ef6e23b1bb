package dev.weft.onnx.internal.lower;

import dev.weft.internal.graph.Guards;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a lowering may take for granted about sizes. Whatever it takes becomes a guard. */
public final class Assumptions {
    /** For the usual run, before any is known. A run that breaks a guard has the model lowered again. */
    public static final Assumptions USUAL = new Assumptions(Map.of(), null);

    private final Map<String, Long> dimensions;

    /** The guards of the main graph, which choose among a program's compilations before a run starts. */
    private final @Nullable Guards premises;

    private Assumptions(Map<String, Long> dimensions, @Nullable Guards premises) {
        this.dimensions = dimensions;
        this.premises = premises;
    }

    /** For a run that is waiting. Its dimensions decide, and nothing is assumed of sizes that are read from data. */
    public static Assumptions ofRun(Map<String, Long> dimensions, Guards premises) {
        return new Assumptions(dimensions, premises);
    }

    /** Tells whether {@link #fix} has an answer. */
    public boolean knows(Size size) {
        return dimensions.keySet().containsAll(size.symbols());
    }

    /** Tells whether a run that finds a guess about this size wrong can still be served. */
    public boolean allowGuessing(Size size) {
        return premises == null || knows(size);
    }

    /** Returns the value of a size in the waiting run. */
    long fix(Size size, String what) {
        if (!knows(size)) {
            throw NotStaticException.ofSizes(what + " depends on the size of " + size.symbols());
        }
        long value = size.evaluate(Signature.lookup(dimensions));
        if (premises != null) {
            premises.requireEqual(size, Size.of(value), () -> what + " was decided for other sizes");
        }
        return value;
    }

    /** See {@link StaticValues#expectAtMost}. A guess goes among the guards of the graph that makes it. */
    boolean expectAtMost(Size left, Size right, Guards local, Supplier<String> context) {
        Size excess = left.minus(right);
        boolean holds = knows(excess) ? excess.evaluate(Signature.lookup(dimensions)) <= 0 : !Size.ONE.isAtMost(excess);
        Guards guards = premises != null && knows(excess) ? premises : local;
        guards.requireAtMost(holds ? left : right.plus(1), holds ? right : left, context);
        return holds;
    }
}
