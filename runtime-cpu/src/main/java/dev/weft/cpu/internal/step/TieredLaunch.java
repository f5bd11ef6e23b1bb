package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.hotspot.Candidate;
import dev.weft.cpu.internal.hotspot.TieredCode;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.launch.CpuLane;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.load.GeneratedKernel;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.kernel.Kernel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A kernel at fixed sizes. Each launch takes the fastest code that is ready. While it goes without some, it is timed, and the
 * time is charged to the code that would have saved it.
 */
final class TieredLaunch implements BoundStep {
    /** How many times as long the first tier takes, roughly. */
    private static final double INTERPRETATION = 3;

    /** How many multiply-adds of a product take as long as one interpreted operation on an element. */
    private static final double MULTIPLY_ADDS_PER_OPERATION = 4;

    private static final double USUAL_SPREAD = 1.5;

    /** A launch this long says something even in a first run. */
    private static final long TELLING_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private record Choice(Launch launch, CodeChoice.Wish[] wishes) {
        boolean isOutdated() {
            for (CodeChoice.Wish wish : wishes) {
                if (wish.candidate().isDecided()) {
                    return true;
                }
            }
            return false;
        }
    }

    private final CodeCache.Forms forms;
    private final KernelStep.Work work;
    private final StepContext context;
    private final PracticeBuffers practiceBuffers;

    /** The promoter refers to these only weakly. */
    private final Map<Candidate, Candidate.Examiner> nominated = new ConcurrentHashMap<>(0);

    private volatile TieredCode<GeneratedKernel> generatedCode;
    private volatile boolean inCommit;

    /** Threads may race to write it, as it only bounds an estimate. */
    private long fastestNanos = Long.MAX_VALUE;

    private volatile Choice choice;

    TieredLaunch(CodeCache.Forms forms, KernelStep.Work work, StepContext context) {
        this.forms = forms;
        this.work = work;
        this.context = context;
        this.practiceBuffers = new PracticeBuffers(forms.slots());
        this.generatedCode = forms.generated();
        this.choice = choose();
    }

    @Override
    public void reserve(Lane lane, int bufferCount) {
        if (!inCommit) {
            generatedCode = forms.generatedForCommit(work.arguments());
            choice = choose();
            inCommit = true;
        }
        Choice current = refresh();
        nominateWhatIsDue(current, null);
        ((CpuLane) lane).reserve(this, current.launch, bufferCount);
    }

    @Override
    public void launch(Lane lane, Object[] buffers) {
        CpuLane cpu = (CpuLane) lane;
        Launch reserved = cpu.reservedFor(this);
        Choice current = reserved == null ? refresh() : choice;
        Launch launch = reserved == null ? current.launch : reserved;
        if (current.wishes.length == 0) {
            cpu.run(launch, buffers);
            return;
        }
        long start = System.nanoTime();
        cpu.run(launch, buffers);
        long nanos = System.nanoTime() - start;
        fastestNanos = Math.min(fastestNanos, nanos);
        if (!cpu.isCold() || nanos >= TELLING_NANOS) {
            charge(current, start, nanos);
            practiceBuffers.measure(buffers);
            if (reserved == null) {
                nominateWhatIsDue(current, buffers);
            }
        }
    }

    private Choice refresh() {
        Choice current = choice;
        if (context.tiering() == Tiering.MIXED || current.isOutdated()) {
            current = choose();
            choice = current;
        }
        return current;
    }

    private Choice choose() {

        CodeChoice code = new CodeChoice(context);
        double interpreted = forms.costPerElement() * MULTIPLY_ADDS_PER_OPERATION;
        KernelForm generated = code.take(
                generatedCode, (1 - 1 / INTERPRETATION) * interpreted / (interpreted + work.depth()), this::trial);
        KernelForm form = generated != null ? generated : forms.interpreted();
        double total = form.workload().total(Kernel.sizes(work.arguments())) * (generated != null ? 1 : INTERPRETATION);
        Launch launch = work.launcher().launch(form, context.threadsFor(total), code);
        return new Choice(launch, code.wishes());
    }

    private Trial trial(GeneratedKernel generated) {
        return new KernelTrial(work, context, practiceBuffers).between(generated, forms.interpreted());
    }

    /** A launch that took far longer than it can was held up by the collector or by another thread, which no code would save. */
    private void charge(Choice current, long start, long nanos) {
        context.ledger().spend(start, nanos);
        double usual = Math.min((double) nanos, USUAL_SPREAD * (double) fastestNanos);
        for (CodeChoice.Wish wish : current.wishes) {
            wish.candidate().charge((long) (usual * wish.gain()));
        }
    }

    private void nominateWhatIsDue(Choice current, Object @Nullable [] buffers) {
        long now = current.wishes.length == 0 ? 0 : System.nanoTime();
        for (CodeChoice.Wish wish : current.wishes) {
            if (practiceBuffers.isMeasured()
                    && work.elements() > 0
                    && wish.candidate().isDue(now)) {
                if (buffers != null) {
                    practiceBuffers.borrow(buffers);
                }
                nominated.put(wish.candidate(), wish.examiner());
                wish.candidate().nominate(wish.examiner());
            }
        }
    }
}
