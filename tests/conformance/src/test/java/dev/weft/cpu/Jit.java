package dev.weft.cpu;

import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;

/** Lets a test wait for HotSpot's background compilers, so that its outcome does not depend on the machine's pace. */
public final class Jit {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private Jit() {}

    /** Returns once no method is being compiled or waits to be. */
    public static void awaitIdle() {
        while (queue().contains("::")) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /** Returns what {@code jcmd Compiler.queue} prints, in which a method reads {@code Class::name}. */
    private static String queue() {
        try {
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            return (String) ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerQueue", null, null);
        } catch (JMException e) {
            throw new IllegalStateException("this JVM does not show its compile queue", e);
        }
    }
}
