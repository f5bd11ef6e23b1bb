package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import java.lang.reflect.Constructor;
import java.util.function.Function;

/** Makes instances of one compiled kernel. It is compared by identity. */
public final class WorkerFactory {
    private final Constructor<? extends Worker> constructor;
    private final Function<DType, Transposer> transposers;

    public WorkerFactory(Class<? extends Worker> type, Function<DType, Transposer> transposers) {
        this.transposers = transposers;
        try {
            this.constructor = type.getConstructor();
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("a generated kernel has no constructor", e);
        }
    }

    Worker create() {
        try {
            Worker worker = constructor.newInstance();
            worker.transposers = transposers;
            return worker;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot create a generated kernel", e);
        }
    }
}
