package dev.weft.cpu.internal.compile;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassLoaderIClassLoader;
import org.codehaus.janino.IClassLoader;
import org.codehaus.janino.Parser;
import org.codehaus.janino.Scanner;
import org.codehaus.janino.UnitCompiler;
import org.codehaus.janino.util.ClassFile;

/** Compiles with Janino, which nothing outside this package knows. */
public enum JaninoCompiler implements SourceCompiler {
    INSTANCE;

    /** The Vector API has static interface methods, which older class files may not call. */
    private static final int CLASS_FILE_VERSION = 8;

    /** What Janino has learnt about library classes. Learning it takes longer than a compilation, and is not thread-safe. */
    private static final Queue<IClassLoader> IDLE_TYPE_TABLES = new ConcurrentLinkedQueue<>();

    @Override
    public Map<String, byte[]> compile(String className, String source) {
        IClassLoader types = IDLE_TYPE_TABLES.poll();
        if (types == null) {
            types = new ClassLoaderIClassLoader(JaninoCompiler.class.getClassLoader());
        }
        try {
            Parser parser = new Parser(new Scanner(className + ".java", new StringReader(source)));
            UnitCompiler compiler = new CovariantUnitCompiler(parser.parseAbstractCompilationUnit(), types);
            compiler.setTargetVersion(CLASS_FILE_VERSION);
            List<ClassFile> files = new ArrayList<>();
            compiler.compileUnit(false, false, false, files);
            Map<String, byte[]> classes = new HashMap<>();
            files.forEach(file -> classes.put(file.getThisClassName(), file.toByteArray()));
            return classes;
        } catch (CompileException | IOException e) {
            throw new IllegalStateException("Weft generated Java that does not compile: " + e.getMessage(), e);
        } finally {
            IDLE_TYPE_TABLES.add(types);
        }
    }
}
