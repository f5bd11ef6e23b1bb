package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Ledger;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Blockings;
import dev.weft.internal.kernel.Kernel;
import java.util.function.LongFunction;

/**
 * What the steps of one program share.
 *
 * @param workPerThread the least work that is worth a further thread, in vector additions per element
 */
public record StepContext(CodeCache cache, Tiering tiering, Ledger ledger, int threads, long workPerThread) {
    /** Returns how many threads a launch of this much work should use. */
    int threadsFor(double work) {
        return threadsFor(work, threads, workPerThread);
    }

    public static int threadsFor(double work, int threads, long workPerThread) {
        return (int) Math.max(1, Math.min(threads, work / (double) Math.max(1, workPerThread)));
    }

    CodeCache.Forms forms(Kernel kernel) {
        CodeCache.Forms forms = cache.forms(kernel);
        if (tiering == Tiering.SECOND_ONLY) {
            forms.generated().generate();
        }
        return forms;
    }

    LongFunction<Blocking> blockings(DType type) {
        return columns -> Blockings.forColumns(cache.target(), type, columns);
    }
}
