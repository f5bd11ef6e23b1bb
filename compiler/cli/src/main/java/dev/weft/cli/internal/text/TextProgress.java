package dev.weft.cli.internal.text;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.LongSupplier;

/** A progress bar: on one line in a terminal, on a line every few seconds in a log, and nowhere for short work. */
public final class TextProgress {
    private static final int WIDTH = 24;
    private static final double TERMINAL_SECONDS = 0.5;
    private static final double LOG_SECONDS = 3;

    private final PrintWriter out;
    private final long total;
    private final boolean terminal;
    private final LongSupplier nanos;
    private final long start;
    private double shownAtSeconds;

    /** Starts the clock for so many texts, or bytes of a table. */
    public TextProgress(PrintWriter stderr, long total) {
        this(stderr, total, isTerminal(), System::nanoTime);
    }

    TextProgress(PrintWriter out, long total, boolean terminal, LongSupplier nanos) {
        this.out = out;
        this.total = total;
        this.terminal = terminal;
        this.nanos = nanos;
        this.start = nanos.getAsLong();
    }

    /** Java cannot tell whether stderr is a terminal, so the launcher does. */
    public static boolean isTerminal() {
        return Boolean.getBoolean("weft.terminal");
    }

    /** Shows how many of the texts are done. */
    public void reached(int done) {
        show(done, done + " of " + total + " texts", done, done == total);
    }

    /** Shows how many rows a file has given so far, which took so many of its bytes. */
    public void reachedRows(long rows, long bytes, boolean last) {
        show(last ? total : Math.min(bytes, total), rows + " rows", rows, last);
    }

    /** Ends the bar's line, so that a message can follow. */
    public void interrupt() {
        if (terminal && shownAtSeconds > 0) {
            out.println();
        }
    }

    private void show(long done, String amount, long items, boolean last) {
        double seconds = (nanos.getAsLong() - start) / 1e9;
        boolean due =
                last ? shownAtSeconds > 0 : seconds - shownAtSeconds >= (terminal ? TERMINAL_SECONDS : LOG_SECONDS);
        if (!due) {
            return;
        }
        shownAtSeconds = seconds;
        String line = String.format(Locale.ROOT, "%s %6.0f/s", amount, items / seconds);
        // A pipe has no known length.
        if (total > 0) {
            int filled = (int) (WIDTH * done / total);
            long secondsLeft = Math.round(seconds * (total - done) / done);
            line = String.format(
                    Locale.ROOT,
                    "[%s%s] %s %3d:%02d left",
                    "#".repeat(filled),
                    ".".repeat(WIDTH - filled),
                    line,
                    secondsLeft / 60,
                    secondsLeft % 60);
        }
        out.print((terminal ? "\r" : "") + line + (terminal && !last ? "" : System.lineSeparator()));
        out.flush();
    }
}
