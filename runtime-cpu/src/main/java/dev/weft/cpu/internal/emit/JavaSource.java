package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.TypeSpec;
import javax.lang.model.element.Modifier;

/** The text of one generated public class, in the unnamed package. */
public record JavaSource(String className, String text) {
    static JavaSource of(String className, TypeSpec.Builder type) {
        JavaFile file = JavaFile.builder(
                        "", type.addModifiers(Modifier.PUBLIC, Modifier.FINAL).build())
                .skipJavaLangImports(true)
                .indent("    ")
                .build();
        return new JavaSource(className, file.toString());
    }
}
