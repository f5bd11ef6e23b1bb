package dev.weft.gpu;

import java.util.Arrays;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Prints failures as they happen. A kernel's fault spoils the context for all later tests, so the first one matters. */
final class Progress implements TestExecutionListener {
    private static final int MOST_EXPLAINED = 20;
    private static final int STACK_LINES = 8;

    private int passed;
    private int failed;
    private int skipped;

    @Override
    public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> passed += test.isTest() ? 1 : 0;
            case ABORTED -> skipped++;
            case FAILED -> {
                System.out.println("FAILED " + test.getUniqueId() + " " + test.getDisplayName());
                if (++failed <= MOST_EXPLAINED) {
                    result.getThrowable().ifPresent(Progress::explain);
                }
            }
        }
    }

    private static void explain(Throwable failure) {
        System.out.println(failure);
        Arrays.stream(failure.getStackTrace()).limit(STACK_LINES).forEach(line -> System.out.println("    at " + line));
    }

    synchronized boolean allPassed() {
        return failed == 0 && passed > 0;
    }

    @Override
    public synchronized String toString() {
        return passed + " passed, " + failed + " failed, " + skipped + " skipped";
    }
}
