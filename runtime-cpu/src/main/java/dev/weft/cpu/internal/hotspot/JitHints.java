package dev.weft.cpu.internal.hotspot;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import javax.lang.model.element.Modifier;

/** Pieces of generated source that change no value, and are there only to steer C2. */
public final class JitHints {
    /** C2 inlines a hot method of up to 325 bytes. An array's initialiser takes five for each element. */
    private static final String BALLAST = "0,".repeat(60);

    private JitHints() {}

    /**
     * Casts a vector that a loop has carried, or that a conversion has made, to its class. JDK 17 knows that class only by a guess,
     * from a profile that all vector code shares. Where it has none yet or distrusts it, it boxes the vector in every step.
     */
    public static CodeBlock carried(ClassName type, CodeBlock species, Object vector) {
        return CodeBlock.of("(($T) $L.vectorType().cast($L))", type, species, vector);
    }

    /**
     * Begins a method with the return that makes an idle call of it, for a {@link Trial#drill}, cost nothing.
     *
     * <p>Nearly all the calls that C2 has seen are idle. From a plain test it would conclude that the loops are cold, and keep their
     * addresses out of registers, which costs up to a fifth of their speed. An inlined test has the odds of the method that it comes
     * from, and the first call here, which compiles to nothing, makes those even.
     *
     * @param count a number that is positive if there is work
     */
    public static CodeBlock idleReturn(String count, String result) {
        return CodeBlock.of(
                "if ($1T.isIdle(1) || $1T.isIdle($2L)) return$3L;\n",
                Trial.class,
                count,
                result.isEmpty() ? "" : " " + result);
    }

    /**
     * States a bound that the variable {@code count} keeps anyway. C2 wraps a loop that may be long in another that polls for
     * safepoints, whose values take the registers that the addresses need.
     */
    public static CodeBlock boundCount(int most) {
        return CodeBlock.of("count = Math.min(count, $L); // changes nothing: shows that the loop is short\n", most);
    }

    /** Makes a method with a variable {@code count} too long to be inlined, so that C2 compiles it once and by itself. */
    public static CodeBlock ballast() {
        return CodeBlock.builder()
                .add("// never: keeps this method from being inlined\n")
                .addStatement("if (count < 0) count = new int[] {$L}.length", BALLAST)
                .build();
    }

    /**
     * Leaves a loop when its counter has a value that it never has. On every JDK, C2 moves all of a block's loads to its top and then
     * has to spill sums, which more than halves a tile's speed; a branch ends the block.
     */
    public static CodeBlock fence(String counter, int unreached) {
        return CodeBlock.of("if ($L == $L) break; // never: keeps later loads from moving up\n", counter, unreached);
    }

    /**
     * Declares an array from which each of so many sums takes a zero of its own. Where they share a constant, JDK 17 copies or spills
     * them in every step in about half of its compilations, and the tile then runs at half its speed.
     */
    public static FieldSpec separateZeros(String name, Class<?> element, int count) {
        return FieldSpec.builder(element.arrayType(), name, Modifier.STATIC, Modifier.FINAL)
                .initializer("new $T[$L]", element, count)
                .build();
    }
}
