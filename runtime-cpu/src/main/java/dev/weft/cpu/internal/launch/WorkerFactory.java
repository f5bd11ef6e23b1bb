package dev.weft.cpu.internal.launch;

import java.lang.reflect.Constructor;

/** Makes instances of one compiled kernel. It is compared by identity. */
public final class WorkerFactory {
    private final Constructor<? extends Worker> constructor;

    public WorkerFactory(Class<? extends Worker> type) {
        try {
            this.constructor = type.getConstructor();
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("a generated kernel has no constructor", e);
        }
    }

    Worker create() {
        try {
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot create a generated kernel", e);
        }
    }
}
