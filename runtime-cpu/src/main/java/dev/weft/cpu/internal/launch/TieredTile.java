package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import dev.weft.internal.exec.Daemon;
import dev.weft.shape.Shape;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Starts as a {@link PlainTile}, and becomes the generated tile once that is the faster. Until C2 has compiled it, vector
 * code allocates every vector, which for a model's first run came to gigabytes. So a tile that stays in use is generated
 * and brought up to speed on a thread of its own, and one that does not is never generated.
 */
public final class TieredTile implements Tile {
    /** Takes the plain tile about as long as generating a tile and compiling it take. */
    private static final long PLAIN_MULTIPLY_ADDS = 1L << 30;

    /** A tile that only saves another some time waits for this much work, so that the JIT sees to other kernels first. */
    private static final long OFFERED_MULTIPLY_ADDS = 1L << 31;

    /** A tile with less work is promoted when a later run uses it, this long after the first. */
    private static final long PLAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** With deeper practice the loop also gets a compilation of its own, which is never used and doubles the wait. */
    private static final int PRACTICE_DEPTH = 8;

    /** Enough to pass C2's threshold, unless the JIT is busy and has raised it. */
    private static final int PRACTICE_CALLS = 3500;

    private static final int CALLS_IN_A_TRIAL = 100;
    private static final long NANOS_BETWEEN_TRIALS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int MOST_TRIALS = 2000;

    /** Practice needs a left operand of the tile's own pitch, which beyond this takes too much memory. */
    private static final int LARGEST_PITCH = 1 << 16;

    private static final AtomicLong PLAIN_RUNS = new AtomicLong();
    private static volatile boolean plainInUse;

    /** C2 has few threads, so the tile that was needed first is done soonest if the others wait. */
    private static final Lock PROMOTION = new ReentrantLock(true);

    private final PlainTile plain;
    private final Supplier<Tile> generator;
    private final AtomicBoolean promoting = new AtomicBoolean();
    private final AtomicLong plainWork = new AtomicLong();
    private volatile Tile current;
    private volatile long firstUse;
    private volatile long firstRun;

    private TieredTile(PlainTile plain, Supplier<Tile> generator) {
        this.plain = plain;
        this.generator = generator;
        this.current = plain;
    }

    /** Returns a tile that gives the bits of the vector tile that the generator makes. */
    public static Tile of(Blocking blocking, Shape shape, Supplier<Tile> generator) {
        return blocking.type() == DType.F32 && shape.left().rowPitch() <= LARGEST_PITCH
                ? new TieredTile(new PlainTile(shape, blocking.panelWidth()), generator)
                : generator.get();
    }

    /** Has C2 compile the plain tile now. By the time of a first run, its queue is full of the compiler's own methods. */
    public static void practisePlain() {
        PlainTile tile = new PlainTile(new Shape(3, 1, Layout.FETCHED_ROWS), 8);
        bestNanos(tile, operandFor(tile), new float[3 * Blocking.SUMS_PITCH], PRACTICE_CALLS);
    }

    /** Returns how many runs in this JVM have used a plain tile. */
    public static long plainRuns() {
        return PLAIN_RUNS.get();
    }

    static void noteEndOfRun() {
        if (plainInUse) {
            plainInUse = false;
            PLAIN_RUNS.incrementAndGet();
        }
    }

    @Override
    public long multiply(
            Object left,
            int leftAt,
            Object right,
            int rightAt,
            Object sums,
            int sumsAt,
            int depth,
            Object ahead,
            int aheadAt,
            int aheadStride) {
        Tile tile = current;
        if (tile == plain) {
            notePlainUse(depth);
        }
        return tile.multiply(left, leftAt, right, rightAt, sums, sumsAt, depth, ahead, aheadAt, aheadStride);
    }

    private void notePlainUse(int depth) {
        plainInUse = true;
        long now = System.nanoTime();
        if (firstUse == 0) {
            firstRun = plainRuns();
            firstUse = now;
        }
        long work = plainWork.addAndGet(
                (long) depth * plain.shape().rows() * plain.shape().panels() * plain.panelWidth());
        boolean recurring = plainRuns() > firstRun && now - firstUse > PLAIN_NANOS;
        if (recurring || work > PLAIN_MULTIPLY_ADDS) {
            startPromotion();
        }
    }

    @Override
    public boolean offer(long multiplyAdds) {
        if (current != plain) {
            return true;
        }
        if (plainWork.addAndGet(multiplyAdds) > OFFERED_MULTIPLY_ADDS) {
            plainInUse = true;
            startPromotion();
        }
        return false;
    }

    private void startPromotion() {
        if (!promoting.getAndSet(true)) {
            Daemon.start("weft-tile-promotion", this::promote);
        }
    }

    private void promote() {
        PROMOTION.lock();
        try {
            current = practised(generator.get());
        } finally {
            PROMOTION.unlock();
        }
    }

    /** The JVM does not say when a method is compiled, so this times the two tiles until the generated one wins. */
    private Tile practised(Tile generated) {
        Shape shape = plain.shape();
        float[] zeros = operandFor(plain);
        float[] sums = new float[shape.rows() * Blocking.SUMS_PITCH];
        bestNanos(generated, zeros, sums, PRACTICE_CALLS);
        long toBeat = bestNanos(plain, zeros, sums, PRACTICE_CALLS);
        for (int trial = 0; trial < MOST_TRIALS; trial++) {
            if (bestNanos(generated, zeros, sums, CALLS_IN_A_TRIAL) < toBeat) {
                break;
            }
            LockSupport.parkNanos(NANOS_BETWEEN_TRIALS);
        }
        return generated;
    }

    private static float[] operandFor(PlainTile tile) {
        Shape shape = tile.shape();
        int left = shape.rows() * shape.left().rowPitch()
                + PRACTICE_DEPTH * shape.left().depthPitch();
        return new float[Math.max(left, PRACTICE_DEPTH * shape.panels() * tile.panelWidth())];
    }

    private static long bestNanos(Tile tile, float[] zeros, float[] sums, int calls) {
        long best = Long.MAX_VALUE;
        for (int call = 0; call < calls; call++) {
            long start = System.nanoTime();
            tile.multiply(zeros, 0, zeros, 0, sums, 0, PRACTICE_DEPTH);
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }
}
