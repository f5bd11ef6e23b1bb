package dev.weft.cpu.internal.compile;

import java.util.Map;
import java.util.Objects;

/** The classes of one generated file, in a loader of their own so that they are collected with their last user. */
public final class GeneratedClasses extends ClassLoader {
    /** HotSpot leaves longer methods to the interpreter for good. */
    private static final int LONGEST_COMPILED_METHOD = 8000;

    private final Map<String, byte[]> files;

    public GeneratedClasses(Map<String, byte[]> files) {
        super(GeneratedClasses.class.getClassLoader());
        this.files = files;
    }

    /** Tells whether the JIT will take every method. */
    public boolean fitTheJit() {
        return files.values().stream().allMatch(file -> MethodSizes.longest(file) <= LONGEST_COMPILED_METHOD);
    }

    public <T> Class<? extends T> define(String name, Class<T> supertype) {
        byte[] file = Objects.requireNonNull(files.get(name));
        return defineClass(name, file, 0, file.length).asSubclass(supertype);
    }
}
