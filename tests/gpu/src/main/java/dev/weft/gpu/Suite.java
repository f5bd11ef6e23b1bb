package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.cuda.internal.driver.CudaException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs this package's tests whose class names match a pattern on the first GPU, with no Maven at hand. */
public final class Suite {
    private static final int STACK_LINES = 8;

    private Suite() {}

    public static void main(String[] arguments) {
        try {
            Device.cuda(0).backend().connect();
        } catch (CudaException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
        System.setProperty("weft.gpu.real", "true");
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectPackage(Suite.class.getPackageName()))
                .filters(ClassNameFilter.includeClassNamePatterns(".*\\.(" + arguments[0] + ")"))
                // Most of the time goes to NVRTC, so the classes run side by side.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "true")
                .configurationParameter("junit.jupiter.execution.parallel.mode.classes.default", "concurrent")
                .build();
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request, listener);

        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), STACK_LINES);
        System.out.println(summary.getTestsSucceededCount() + " passed, " + summary.getTotalFailureCount() + " failed, "
                + summary.getTestsAbortedCount() + " skipped");
        System.exit(summary.getTotalFailureCount() == 0 && summary.getTestsSucceededCount() > 0 ? 0 : 1);
    }
}
