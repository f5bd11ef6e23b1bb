package dev.weft.cpu.internal.emit;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I16;
import static dev.weft.array.DType.I32;
import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.cpu.internal.blocks.CodeRuns;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.graph.Fn;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes the vector operations that read a scheme's fields from an array called {@code words}. Read as shorts, a line has a row
 * in each lane, so nothing is summed across lanes. As floats, the rows in the low halves of its ints and those in the high halves
 * each take a vector, so no vector changes its size either.
 */
record BlockDecoder(VectorMethod m, BlockScheme scheme) {
    /** Returns what widens the f16 at the top of each int. Its constants are declared here. */
    private UnaryOperator<Operand> halfWidener() {
        Operand magnitude = m.constant(I32, "0x7fff0000");
        Operand sign = m.constant(I32, "0x80000000");
        // The largest exponent must become the largest, so the bias changes in two steps.
        Operand lift = m.constant(I32, "224 << 23");
        Operand unit = m.constant(F32, "0x1p-112f");
        Operand two = m.constant(F32, "2f");
        Operand leadingOne = m.constant(F32, "-0x1p-14f");
        // Scales are often subnormal, and arithmetic on a subnormal f32 is slow. So each is read as if it were
        // normal, and the leading one that a subnormal lacks is taken away if that makes it smaller.
        return top -> {
            Operand lifted = m.apply(Fn.ADD, m.down(m.apply(Fn.AND, top, magnitude), 3, false), lift);
            Operand normal = m.apply(Fn.MUL, m.bitsAs(F32, lifted), unit);
            Operand subnormal = m.apply(Fn.FMA, normal, two, leadingOne);
            Operand smaller = m.apply(Fn.MIN, m.bitsAs(I32, normal), m.bitsAs(I32, subnormal));
            return m.bitsAs(F32, m.apply(Fn.OR, smaller, m.apply(Fn.AND, top, sign)));
        };
    }

    /** Returns one of the vectors from a position in the words on. */
    Operand ints(String at, int vector) {
        return m.known(m.load(I32, "words", at + " + " + vector * m.lanes));
    }

    Operand shorts(String at, int vector) {
        return m.known(m.bitsAs(I16, ints(at, vector)));
    }

    /** Brings the low or the high half of each int to its top. */
    Operand atTop(Operand both, int half) {
        return half == 0 ? m.up(both, WORD_BITS) : both;
    }

    /** Returns the signed short in the low or the high half of each int. */
    Operand signedHalf(Operand both, int half) {
        return m.toFloat(m.down(atTop(both, half), WORD_BITS, true));
    }

    /** Returns what reads the f16 or f32 at a position in the words, given what brings a row's half of an int to its top. */
    BiFunction<String, UnaryOperator<Operand>, Operand> realReader(int bits) {
        if (bits == WORD_BITS) {
            UnaryOperator<Operand> widen = halfWidener();
            return (at, toTop) -> widen.apply(toTop.apply(ints(at, 0)));
        }
        Operand top = m.constant(I32, "0xffff0000");
        return (at, toTop) -> {
            Operand low = m.down(toTop.apply(ints(at, 0)), WORD_BITS, false);
            Operand high = m.apply(Fn.AND, toTop.apply(ints(at + " + " + LINE_INTS, 0)), top);
            return m.bitsAs(F32, m.apply(Fn.OR, high, low));
        };
    }

    /** Returns what makes the codes in each int signed. */
    UnaryOperator<Operand> centrer() {
        if (scheme.hasSignedCodes()) {
            return UnaryOperator.identity();
        }
        Operand flips = m.constant(I32, BlockLoops.signFlips(scheme));
        return word -> m.apply(Fn.XOR, word, flips);
    }

    /** Returns what takes the code that starts at a bit of each int, {@linkplain BlockLoops#unit raised} to its top. */
    BiFunction<Operand, Integer, Operand> codeRaiser() {
        Operand top = m.constant(I32, "-1 << " + (Integer.SIZE - scheme.codeBits()));
        return (word, bit) -> {
            int above = Integer.SIZE - bit - scheme.codeBits();
            Operand raised = above == 0 ? word : m.up(word, above);
            return m.toFloat(bit == 0 ? raised : m.apply(Fn.AND, raised, top));
        };
    }

    /** Declares where the factors of {@code block} are, in the group whose lanes start at this position. */
    void locateFactors(String group) {
        m.integer("factorBit", scheme.factorBit(0) + " + block * " + scheme.blockFactorBits());
        m.integer("factorShift", "factorBit & " + (WORD_BITS - 1));
        m.integer("factorLine", group + " + " + lineOf("factorBit"));
    }

    /** Returns, for the rows in each half, ints that have the {@linkplain #locateFactors located} factors. */
    List<Operand> factors(int vector) {
        Operand word = ints("factorLine", vector);
        if (WORD_BITS % scheme.blockFactorBits() == 0) {
            return List.of(word, m.down(word, WORD_BITS, false));
        }
        Operand next = ints("factorLine + " + LINE_INTS, vector);
        return List.of(
                m.apply(Fn.OR, m.apply(Fn.AND, word, m.spread(I32, "0xffff")), m.up(next, WORD_BITS)),
                m.apply(Fn.OR, m.down(word, WORD_BITS, false), m.apply(Fn.AND, next, m.spread(I32, "0xffff0000"))));
    }

    /** Multiplies a group's scale by the first of a block's factors, or its minimum by the second. */
    Operand timesFactor(Operand ofGroup, Operand factors, int which) {
        Operand top = m.up(factors, Integer.SIZE - (which + 1) * scheme.factorBits() + " - factorShift");
        return m.apply(
                Fn.MUL, m.toFloat(m.down(top, Integer.SIZE - scheme.factorBits(), scheme.hasSignedFactors())), ofGroup);
    }

    /** Returns the value of the code in the centre. */
    Operand offset(Operand scale, Operand minimumOrShift) {
        return scheme.hasShifts()
                ? m.apply(Fn.MUL, minimumOrShift, scale)
                : m.apply(Fn.FMA, scale, m.spread(F32, new CodeRuns(scheme).centre() + "f"), minimumOrShift);
    }

    /** Returns a run's part of a sum, in steps, as {@link CodeRuns} defines it. */
    Operand scaled(Operand dot, Operand scale, @Nullable Operand offset, Operand total) {
        return offset == null
                ? m.apply(Fn.MUL, dot, scale)
                : m.apply(Fn.FMA, dot, scale, m.apply(Fn.MUL, total, offset));
    }

    /** Returns the row of a panel that a vector of floats starts with. Each vector of ints from {@code lane} on gives two. */
    String row(int floats) {
        return "lane + " + (floats / 2 * m.lanes + floats % 2 * LINE_INTS);
    }

    /** Returns how far on the line with this bit of a stream is. */
    static String lineOf(String bit) {
        return quotient(bit, WORD_BITS) + " * " + LINE_INTS;
    }

    static String quotient(String dividend, int powerOfTwo) {
        return "(" + dividend + " >> " + Integer.numberOfTrailingZeros(powerOfTwo) + ")";
    }
}
