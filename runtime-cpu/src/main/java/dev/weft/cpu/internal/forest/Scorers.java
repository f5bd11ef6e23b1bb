package dev.weft.cpu.internal.forest;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.Forest;
import org.jspecify.annotations.Nullable;

/** The forms of one forest. Each is made when a batch first calls for it, and all programs share it. */
public final class Scorers {
    private enum Form {
        WALKING_FLOATS,
        WALKING_DOUBLES,
        SIEVING
    }

    /** Fewer rows never pay for a pass over all the splits. */
    private static final int FEWEST_SIEVED_ROWS = 8;

    private final ConstantData words;
    private final Forest forest;
    private final boolean ofDoubles;
    private @Nullable ForestShape shape;
    private @Nullable Scorer walker;
    private @Nullable Scorer sieve;

    public Scorers(ConstantData words, Forest forest, boolean ofDoubles) {
        this.words = words;
        this.forest = forest;
        this.ofDoubles = ofDoubles;
    }

    /** Returns the faster form for a thread that has so many rows. */
    public synchronized Scorer forRows(int rows) {
        if (sieves(rows)) {
            if (sieve == null) {
                sieve = words.share(Form.SIEVING, Scorer.class, () -> new Sieve(forest, shape()));
            }
            return sieve;
        }
        if (walker == null) {
            Form form = ofDoubles ? Form.WALKING_DOUBLES : Form.WALKING_FLOATS;
            walker = words.share(form, Scorer.class, () -> new Walker(forest, ofDoubles));
        }
        return walker;
    }

    /** Returns roughly how long one thread takes over so many rows. */
    public synchronized double nanos(int rows) {
        int batch = Math.min(rows, Sieve.ROWS);
        return sieves(rows) ? shape().sieveNanos(batch) * rows / batch : shape().walkNanos(rows);
    }

    private boolean sieves(int rows) {
        int batch = Math.min(rows, Sieve.ROWS);
        return rows >= FEWEST_SIEVED_ROWS
                && shape().suitsSieve()
                && shape().sieveNanos(batch) < shape().walkNanos(batch);
    }

    private ForestShape shape() {
        if (shape == null) {
            shape = new ForestShape(forest);
        }
        return shape;
    }
}
