package dev.weft.cpu.internal.load;

import dev.weft.cpu.internal.hotspot.VectorLoop;
import java.util.List;

/** Holds one generated class, so that the class is collected with its last user. */
final class GeneratedClassLoader extends ClassLoader {
    private final List<Class<? extends VectorLoop>> callees;

    private GeneratedClassLoader(List<Class<? extends VectorLoop>> callees) {
        super(GeneratedClassLoader.class.getClassLoader());
        this.callees = callees;
    }

    static <T> Class<? extends T> define(String name, byte[] classFile, Class<T> supertype) {
        return define(name, classFile, supertype, List.of());
    }

    static <T> Class<? extends T> define(
            String name, byte[] classFile, Class<T> supertype, List<Class<? extends VectorLoop>> callees) {
        return new GeneratedClassLoader(callees)
                .defineClass(name, classFile, 0, classFile.length)
                .asSubclass(supertype);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        for (Class<?> callee : callees) {
            if (callee.getName().equals(name)) {
                return callee;
            }
        }
        throw new ClassNotFoundException(name);
    }

    static <T> T instantiate(Class<T> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof OutOfMemoryError lack) {
                throw lack;
            }
            throw new IllegalStateException("cannot create " + type.getName(), e);
        }
    }
}
