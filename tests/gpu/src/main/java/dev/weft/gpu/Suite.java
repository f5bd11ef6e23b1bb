package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.cuda.internal.driver.CudaException;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs this package's tests whose class names match a pattern on the first GPU, with no Maven at hand. */
public final class Suite {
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
        Progress progress = new Progress();
        // The count is wanted just as much when a time limit ends the run.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(progress)));
        LauncherFactory.create().execute(request, progress);
        System.exit(progress.allPassed() ? 0 : 1);
    }
}
