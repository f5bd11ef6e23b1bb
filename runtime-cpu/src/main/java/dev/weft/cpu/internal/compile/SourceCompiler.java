package dev.weft.cpu.internal.compile;

import java.util.Map;

/** Compiles one generated file. It is used from many threads. */
@FunctionalInterface
public interface SourceCompiler {
    /** Returns the class files, by binary name. */
    Map<String, byte[]> compile(String className, String source);
}
