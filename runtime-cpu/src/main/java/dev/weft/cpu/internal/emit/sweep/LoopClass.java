package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterSpec;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.VectorLoop;
import dev.weft.cpu.internal.launch.Worker;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import javax.lang.model.element.Modifier;

/**
 * The class of one {@link VectorLoop} while it is written. Whatever the loop needs from its kernel becomes a parameter, so its text
 * depends on no size and no layout.
 */
final class LoopClass {
    /** In practice, a loop that has lines takes this many. */
    private static final int PRACTICE_LINES = 3;

    /**
     * A value that the loop is given.
     *
     * @param inPractice what stands for it when the loop is practised
     */
    private record Parameter(Class<?> type, String name, String inPractice) {}

    /** By what the kernel passes. */
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();

    /** How far before or after its start an access may lie. */
    private long reach;

    /** Each of these takes the kernel's expression for a value, and returns the loop's name for it. */
    String array(DType type, String argument) {
        return parameter(type.storageType().arrayType(), "data", argument, practiceArray(type.storageType()));
    }

    String start(String argument, long offset) {
        reach = Math.max(reach, Math.abs(offset));
        return argument.equals("0") ? argument : parameter(int.class, "at", argument, "REACH");
    }

    String number(Class<?> type, String stem, String argument) {
        return parameter(type, stem, argument, type == boolean.class ? "false" : "(" + type + ") 0");
    }

    String lines(String argument) {
        return parameter(int.class, "lines", argument, Integer.toString(PRACTICE_LINES));
    }

    /** Returns a call of the finished loop on the first so many elements. */
    CodeBlock call(EmittedLoop loop, String count) {
        List<String> arguments = new ArrayList<>(parameters.keySet());
        arguments.add(count);
        return CodeBlock.of("$L.run($L)", loop.name(), String.join(", ", arguments));
    }

    /** Finishes the class around code that has a variable {@code count}, and returns an {@code int}. */
    EmittedLoop finish(CodeBlock body) {
        List<ParameterSpec> signature = new ArrayList<>();
        parameters
                .values()
                .forEach(each -> signature.add(
                        ParameterSpec.builder(each.type, each.name).build()));
        signature.add(ParameterSpec.builder(int.class, "count").build());
        String text = parameters.values() + body.toString();
        CRC32 hash = new CRC32();
        hash.update(text.getBytes(StandardCharsets.UTF_8));
        String name = "Loop_" + Long.toHexString(hash.getValue()) + Integer.toHexString(text.length());
        MethodSpec run = runMethod(signature)
                .addCode(JitHints.idleReturn("count", "0"))
                .addCode(body)
                .build();
        return new EmittedLoop(
                name,
                text,
                TypeSpec.classBuilder(name).addMethod(run).build(),
                practised(TypeSpec.classBuilder(name).addMethod(run)).build(),
                TypeSpec.classBuilder(name)
                        .addMethod(runMethod(signature)
                                .addModifiers(Modifier.NATIVE)
                                .build())
                        .build());
    }

    private static MethodSpec.Builder runMethod(List<ParameterSpec> signature) {
        return MethodSpec.methodBuilder("run")
                .addModifiers(Modifier.PUBLIC, Modifier.STATIC)
                .returns(int.class)
                .addParameters(signature);
    }

    private TypeSpec.Builder practised(TypeSpec.Builder type) {
        type.addField(FieldSpec.builder(int.class, "REACH", Modifier.STATIC, Modifier.FINAL)
                .initializer("$L", reach)
                .build());
        parameters.values().stream()
                .map(Parameter::type)
                .filter(Class::isArray)
                .distinct()
                .forEach(array ->
                        type.addField(FieldSpec.builder(array, practiceArray(array.componentType()), Modifier.FINAL)
                                .initializer("new $T[2 * REACH + $L]", array.componentType(), Worker.STRIP)
                                .build()));
        String arguments =
                parameters.values().stream().map(each -> each.inPractice + ", ").collect(Collectors.joining());
        return type.addSuperinterface(VectorLoop.class)
                .addMethod(MethodSpec.methodBuilder("practise")
                        .addAnnotation(Override.class)
                        .addModifiers(Modifier.PUBLIC)
                        .addParameter(int.class, "count")
                        .addStatement("run($Lcount)", arguments)
                        .build());
    }

    private String parameter(Class<?> type, String stem, String argument, String inPractice) {
        return parameters.computeIfAbsent(argument, absent -> new Parameter(type, stem + parameters.size(), inPractice))
                .name;
    }

    private static String practiceArray(Class<?> element) {
        return element + "s";
    }
}
