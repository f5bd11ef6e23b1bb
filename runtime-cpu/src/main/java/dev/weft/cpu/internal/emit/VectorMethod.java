package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.VectorCode;
import dev.weft.cpu.internal.emit.sweep.VectorOps;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.hotspot.InliningBudget;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.graph.Fn;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;

/** Writes one method of a routine, and weighs it as it goes. Each operation gives its result a variable. */
final class VectorMethod {

    /** The 32-bit lanes of a vector. */
    final int lanes;

    private final VectorOps vectors;
    private final InliningBudget budget;
    private final MethodSpec.Builder method;

    /** The variables whose class C2 knows: the results of arithmetic, but not of loads, broadcasts, conversions or loops. */
    private final Set<Operand> exact = new HashSet<>();

    private int variables;

    /** Begins to implement a method of an interface, given the names of its parameters. The last is always {@code count}. */
    VectorMethod(Target target, Class<?> stages, String name, String parameters) {
        this.lanes = target.lanes(DType.I32);
        this.vectors = new VectorOps(target);
        this.budget = new InliningBudget(target);
        this.method =
                MethodSpec.methodBuilder(name).addAnnotation(Override.class).addModifiers(Modifier.PUBLIC);
        Method declared = Stream.of(stages.getMethods())
                .filter(any -> any.getName().equals(name))
                .findAny()
                .orElseThrow();
        String[] names = (parameters + ", count").split(", ", -1);
        for (int i = 0; i < names.length; i++) {
            method.addParameter(declared.getParameterTypes()[i], names[i]);
        }
        method.addCode(JitHints.idleReturn("count", "")).addCode(JitHints.ballast());
    }

    /** Writes so many values, in order. */
    static <T> List<T> each(int count, IntFunction<T> value) {
        return IntStream.range(0, count).mapToObj(value).toList();
    }

    boolean keepsBudget() {
        return budget.isKept();
    }

    MethodSpec build() {
        return method.build();
    }

    /** Begins a loop in which a variable goes from 0 up to a bound. */
    void loop(String variable, Object bound, int step) {
        method.beginControlFlow("for (int $1L = 0; $1L < $2L; $1L += $3L)", variable, bound, step);
    }

    /** Begins the loop of {@code lane} along a line, by so many vectors at a time. */
    void alongLine(int together) {
        along("lane", BlockLayout.LINE_INTS, together * lanes);
    }

    /** Begins a loop, or a mere block if it has one round. */
    void along(String variable, int bound, int step) {
        if (step < bound) {
            loop(variable, bound, step);
        } else {
            method.beginControlFlow("").addStatement("int $L = 0", variable);
        }
    }

    /** Ends the innermost block. */
    VectorMethod end() {
        method.endControlFlow();
        return this;
    }

    void integer(String name, String value) {
        method.addStatement("int $L = $L", name, value);
    }

    /** Keeps later loads from moving up, given a value that the innermost loop's counter never has. */
    void fence(String counter, int unreached) {
        method.addCode(JitHints.fence(counter, unreached));
    }

    /** Assigns to a variable that a loop carries. */
    void set(Operand variable, Operand value) {
        method.addStatement("$L = $L", variable.code().text(), value.code().text());
    }

    void store(Operand value, String array, String at) {
        method.addStatement(spend(vectors.store(known(value).code(), array, at)));
    }

    Operand load(DType type, String array, String at) {
        return declare(type, vectors.load(type, array, at));
    }

    /** Returns a scalar in every lane. */
    Operand spread(DType type, Object scalar) {
        return declare(type, vectors.broadcast(type, scalar.toString()));
    }

    /** The same before a loop, where C2 would allocate a vector of unknown class even as an argument. */
    Operand constant(DType type, Object scalar) {
        return known(spread(type, scalar));
    }

    Operand apply(Fn fn, Operand... operands) {
        List<Operand> all = new ArrayList<>(List.of(operands));
        all.set(0, known(operands[0]));
        return declareExact(operands[0].lanes(), vectors.apply(fn, all));
    }

    Operand up(Operand x, Object bits) {
        return declareExact(x.lanes(), vectors.shift(Fn.SHIFT_LEFT, x.lanes(), known(x), bits));
    }

    /** Shifts right, and fills with the sign or with zeros. */
    Operand down(Operand x, Object bits, boolean signed) {
        return declareExact(x.lanes(), vectors.shift(Fn.SHIFT_RIGHT, signed ? DType.I32 : DType.U32, known(x), bits));
    }

    Operand bitsAs(DType type, Operand x) {
        return declare(type, vectors.bitcast(known(x), type));
    }

    Operand toFloat(Operand x) {
        return declare(DType.F32, vectors.intToFloat(known(x)));
    }

    /** Returns a vector whose methods C2 can inline with no type profile, which a few practice calls may not have given it. */
    Operand known(Operand x) {
        return exact.contains(x)
                ? x
                : declareExact(x.lanes(), vectors.carried(x).code());
    }

    private Operand declareExact(DType type, VectorCode value) {
        Operand variable = declare(type, value);
        exact.add(variable);
        return variable;
    }

    private Operand declare(DType type, VectorCode value) {
        String name = "v" + variables++;
        method.addStatement("$T $L = $L", JavaTypes.vector(type), name, spend(value));
        return Operand.named(name, type);
    }

    private CodeBlock spend(VectorCode code) {
        budget.spend(code.nodes());
        return code.text();
    }
}
