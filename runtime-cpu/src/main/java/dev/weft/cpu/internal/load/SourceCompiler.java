package dev.weft.cpu.internal.load;

/** Compiles one generated file. It is used from many threads. */
@FunctionalInterface
public interface SourceCompiler {
    /**
     * A compiled class.
     *
     * @param longestMethod the bytes of code in its longest method, or 0 if the compiler does not tell
     */
    record Bytecode(byte[] classFile, int longestMethod) {}

    /** Compiles the first class of a file, which has this qualified name. */
    Bytecode compile(String className, String source);
}
