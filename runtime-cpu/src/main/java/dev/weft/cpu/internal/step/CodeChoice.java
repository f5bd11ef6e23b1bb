package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Candidate;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.TieredCode;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.launch.Transposer;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Packer;
import dev.weft.cpu.internal.product.PackerRoutine;
import dev.weft.cpu.internal.product.PlainRoutines;
import dev.weft.cpu.internal.product.Routine;
import dev.weft.cpu.internal.product.RoutineTrials;
import dev.weft.cpu.internal.product.SharedRoutines;
import java.util.IdentityHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives one launch the generated code that is ready, and notes what else it would have liked. */
final class CodeChoice implements SharedRoutines {
    private static final double PACKER_GAIN = 0.03;
    private static final double TRANSPOSER_GAIN = 0.1;

    /**
     * Generated code that a launch goes without.
     *
     * @param gain the share of the launch's time that it would save
     */
    record Wish(Candidate candidate, double gain, Candidate.Examiner examiner) {}

    private final StepContext context;
    private final Target target;
    private final IdentityHashMap<TieredCode<?>, Wish> wishes = new IdentityHashMap<>();

    CodeChoice(StepContext context) {
        this.context = context;
        this.target = context.cache().target();
    }

    Wish[] wishes() {
        return wishes.values().toArray(new Wish[0]);
    }

    /** Returns the code if the launch is to use it. The trial is made from that code, when it has been asked for. */
    <T> @Nullable T take(TieredCode<T> code, double gain, Function<T, Trial> trial) {
        return switch (context.tiering()) {
            case FIRST_ONLY -> null;
            case SECOND_ONLY -> code.generate();
            case MIXED -> ThreadLocalRandom.current().nextBoolean() ? code.generate() : null;
            case AUTOMATIC -> {
                if (code.isDecided()) {
                    yield code.promoted();
                }
                wishes.putIfAbsent(
                        code, new Wish(context.ledger().candidate(code), gain, () -> trial.apply(code.generate())));
                yield null;
            }
        };
    }

    @Override
    public <T> @Nullable T generated(Routine<T> routine, double gain) {
        return routine.suits(target)
                ? take(context.cache().routine(routine), gain, code -> routine.trial(code, target))
                : null;
    }

    @Override
    public Packer packer(Blocking blocking) {
        Packer generated = generated(new PackerRoutine(blocking), PACKER_GAIN);
        return generated != null ? generated : PlainRoutines.INSTANCE.packer(blocking);
    }

    @Override
    public Transposer transposer(DType type) {
        Transposer generated = take(
                context.cache().transposer(type),
                TRANSPOSER_GAIN,
                transposer -> RoutineTrials.ofTransposer(transposer, type, target.lanes(type)));
        return generated != null ? generated : PlainRoutines.INSTANCE.transposer(type);
    }
}
