package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.BackendProvider;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Where a program runs. A device is immutable, and creating one touches no hardware. */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class Device {
    private static final String CPU = "cpu";
    private static final Device ALL_CORES = new Device(CPU, defaults(0), null);

    private final String name;
    private final BackendProvider.Options options;
    private final boolean checksFinite;
    private volatile @Nullable Backend backend;

    private Device(String name, BackendProvider.Options options, @Nullable Backend backend) {
        this(name, options, backend, false);
    }

    private Device(String name, BackendProvider.Options options, @Nullable Backend backend, boolean checksFinite) {
        this.checksFinite = checksFinite;
        this.name = name;
        this.options = options;
        this.backend = backend;
    }

    /** Returns this JVM's processors, all of which large kernels will use. */
    public static Device cpu() {
        return ALL_CORES;
    }

    /** Returns an NVIDIA GPU, counted from 0. Compiling for it needs {@code weft-runtime-cuda} on the class path. */
    public static Device cuda(int ordinal) {
        if (ordinal < 0) {
            throw new InvalidInputException("cuda: devices are counted from 0, so there is no device " + ordinal);
        }
        return new Device("cuda", defaults(ordinal), null);
    }

    /**
     * Returns a device that runs on the given backend.
     *
     * @hidden
     */
    @Internal
    public static Device of(Backend backend) {
        return new Device("custom", defaults(0), backend);
    }

    /** Returns the CPU with at most this many threads to a run, the caller's included. Results do not depend on it. */
    public Device threads(int count) {
        requireCpu("threads");
        if (count < 1) {
            throw new InvalidInputException("threads: a run needs at least 1 thread, not " + count);
        }
        return new Device(name, new BackendProvider.Options(0, count, options.requireVectors()), null, checksFinite);
    }

    /**
     * Returns the CPU on which compiling fails, rather than falling back to slower scalar code, if the JVM lacks the
     * flag {@code --add-modules jdk.incubator.vector}.
     */
    public Device requireVectors() {
        requireCpu("requireVectors");
        return new Device(name, new BackendProvider.Options(0, options.threads(), true), null, checksFinite);
    }

    /**
     * Returns this device in a slower mode for finding faults. A run then throws a {@link dev.weft.error.BadRequestException} that
     * names the first operation to give a NaN or an infinity, with its layer and source line, and changes no state. The negative
     * infinities of a mask are allowed, and so is whatever a choice discards.
     */
    public Device checkFinite() {
        return new Device(name, options, backend, true);
    }

    boolean checksFinite() {
        return checksFinite;
    }

    /**
     * Returns the runtime, which may not be connected to its hardware yet.
     *
     * @hidden
     */
    @Internal
    public Backend backend() {
        Backend known = backend;
        return known != null ? known : load();
    }

    /** Devices are equal when they name the same hardware with the same settings. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Device that
                && name.equals(that.name)
                && options.equals(that.options)
                && checksFinite == that.checksFinite
                && (!name.equals("custom") || Objects.equals(backend, that.backend));
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + options.hashCode();
    }

    @Override
    public String toString() {
        return name.equals(CPU) ? name : name + ":" + options.ordinal();
    }

    private synchronized Backend load() {
        Backend known = backend;
        if (known != null) {
            return known;
        }
        for (BackendProvider provider : ServiceLoader.load(BackendProvider.class, Device.class.getClassLoader())) {
            if (provider.name().equals(name)) {
                Backend created = provider.create(options);
                backend = created;
                return created;
            }
        }
        throw new IllegalStateException("no runtime for the device '" + name + "' is on the class path."
                + " Add the dependency dev.weft:weft-runtime-" + name + ".");
    }

    private void requireCpu(String setting) {
        if (!name.equals(CPU)) {
            throw new InvalidInputException(setting + ": this is a setting of the CPU, not of " + this);
        }
    }

    private static BackendProvider.Options defaults(int ordinal) {
        return new BackendProvider.Options(ordinal, Runtime.getRuntime().availableProcessors(), false);
    }
}
