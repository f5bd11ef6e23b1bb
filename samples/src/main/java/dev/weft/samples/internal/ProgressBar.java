package dev.weft.samples.internal;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;

/** Shows loss, accuracy, speed and time left: on one line in a terminal, and on a line every few seconds in a log. */
public final class ProgressBar {
    private static final int WIDTH = 12;
    private static final double SMOOTHING = 0.02;
    private static final double TERMINAL_SECONDS = 0.25;
    private static final double LOG_SECONDS = 5;

    private final PrintWriter out;
    private final int examplesPerStep;
    private final boolean terminal = isTerminal();
    private long first;
    private long done;
    private long total;
    private long lastShownStep;
    private long lastShownNanos;
    private double stepsPerSecond;
    private double loss;
    private double accuracy;

    /** Creates a bar that has yet to show anything. */
    public ProgressBar(PrintWriter out, int examplesPerStep) {
        this.out = out;
        this.examplesPerStep = examplesPerStep;
    }

    /** Starts the clock, for a job of which some steps may be done. */
    public void start(long stepsDone, long steps) {
        first = stepsDone;
        done = stepsDone;
        total = steps;
        lastShownStep = stepsDone;
        lastShownNanos = System.nanoTime();
        if (stepsDone > 0) {
            out.println("resuming after step " + stepsDone + " of " + steps);
            out.flush();
        }
    }

    /** Counts a step, and shows the bar if it is due. */
    public void advance(double stepLoss, double stepAccuracy) {
        done++;
        double weight = Math.max(SMOOTHING, 1.0 / (done - first));
        loss += weight * (stepLoss - loss);
        accuracy += weight * (stepAccuracy - accuracy);
        long now = System.nanoTime();
        double seconds = (now - lastShownNanos) / 1e9;
        if (done == total || seconds >= (terminal ? TERMINAL_SECONDS : LOG_SECONDS)) {
            double latest = (done - lastShownStep) / seconds;
            stepsPerSecond = stepsPerSecond == 0 ? latest : (stepsPerSecond + latest) / 2;
            lastShownStep = done;
            lastShownNanos = now;
            show();
        }
    }

    /** JDK 22 to 24 have a console even where output is redirected, and a method to tell that JDK 17 lacks. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJdk22) {
            return true;
        }
    }

    private void show() {
        int filled = (int) (WIDTH * done / total);
        long secondsLeft = Math.round((total - done) / stepsPerSecond);
        out.printf(
                Locale.ROOT,
                "%s[%s%s] %3d%%  loss %.4f  accuracy %.3f %7.0f examples/s %3d:%02d left%s",
                terminal ? "\r" : "",
                "#".repeat(filled),
                ".".repeat(WIDTH - filled),
                100 * done / total,
                loss,
                accuracy,
                stepsPerSecond * examplesPerStep,
                secondsLeft / 60,
                secondsLeft % 60,
                terminal && done < total ? "" : System.lineSeparator());
        out.flush();
    }
}
