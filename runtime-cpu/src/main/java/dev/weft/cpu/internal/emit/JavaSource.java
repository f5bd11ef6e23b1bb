package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.TypeSpec;
import dev.weft.cpu.internal.emit.sweep.EmittedLoop;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;

/** The text of one generated public class. */
public record JavaSource(String className, String text) {
    /** With a package of its own, the source means the same whatever classes an application has in the unnamed one. */
    private static final String PACKAGE = "dev.weft.cpu.generated";

    public String qualifiedName() {
        return PACKAGE + "." + className;
    }

    public static JavaSource of(EmittedLoop loop) {
        return of(loop.name(), loop.definition().toBuilder());
    }

    /** Adds classes to the file that only its own class is compiled against. */
    JavaSource followedBy(List<TypeSpec> declarations) {
        return new JavaSource(
                className, text + declarations.stream().map(TypeSpec::toString).collect(Collectors.joining()));
    }

    /** Prints a class for the compiler. Names stay qualified, as finding the imports would take a second pass. */
    static JavaSource of(String className, TypeSpec.Builder type) {
        return new JavaSource(className, "package " + PACKAGE + ";\n\n" + finished(type));
    }

    /** Prints a class for people to read. */
    static JavaSource listing(String className, TypeSpec.Builder type) {
        JavaFile file = JavaFile.builder(PACKAGE, finished(type))
                .skipJavaLangImports(true)
                .indent("    ")
                .build();
        return new JavaSource(className, file.toString());
    }

    private static TypeSpec finished(TypeSpec.Builder type) {
        return type.addModifiers(Modifier.PUBLIC, Modifier.FINAL).build();
    }
}
