package dev.weft.cpu.internal.emit.sweep;

import static dev.weft.cpu.internal.emit.sweep.JavaTypes.OPERATORS;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.InliningBudget.Weight;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.internal.graph.Fn;
import java.util.List;

/** Prints one operation on vectors through the Vector API. */
public final class VectorOps {
    /**
     * A vector or a mask.
     *
     * @param lanes the element type; for a mask, that of the vectors which it can select from
     */
    public record Operand(VectorCode code, DType lanes) {
        public static Operand named(String variable, DType lanes) {
            return new Operand(new VectorCode(CodeBlock.of("$L", variable), 0), lanes);
        }
    }

    private final Target target;

    public VectorOps(Target target) {
        this.target = target;
    }

    public CodeBlock species(DType type) {
        return JavaTypes.species(type, target.vectorBits());
    }

    public VectorCode broadcast(DType type, String scalar) {
        return VectorCode.of(Weight.BROADCAST, "$T.broadcast($L, $L)", JavaTypes.vector(type), species(type), scalar);
    }

    public VectorCode load(DType type, String array, String offset) {
        return VectorCode.of(
                Weight.LOAD, "$T.fromArray($L, $L, $L)", JavaTypes.vector(type), species(type), array, offset);
    }

    public VectorCode store(VectorCode vector, String array, String offset) {
        return VectorCode.of(Weight.STORE, "$L.intoArray($L, $L)", vector, array, offset);
    }

    /** Returns a vector that a loop has carried or that a conversion has made, with its class made known. */
    public Operand carried(Operand vector) {
        CodeBlock cast = JitHints.carried(JavaTypes.vector(vector.lanes), species(vector.lanes), vector.code.text());
        return new Operand(new VectorCode(cast, vector.code.nodes() + Weight.CLASS_OR_MASK_CAST.nodes), vector.lanes);
    }

    /** Combines the lanes of a vector, in no defined order. */
    public VectorCode reduceLanes(Fn fn, Operand vector) {
        return VectorCode.of(Weight.ACROSS_LANES, "$L.reduceLanes($T.$L)", vector.code, OPERATORS, fn.name());
    }

    /** Tells whether any lane reaches the limit in magnitude. */
    VectorCode anyBeyond(Operand x, Operand limit) {
        return VectorCode.of(Weight.ACROSS_LANES, "$L.anyTrue()", compare("GE", apply(Fn.ABS, List.of(x)), limit.code));
    }

    /** Loads bytes or shorts into 32-bit lanes, extending the sign. It reads at least 64 bits, as no vector is shorter. */
    public VectorCode loadNarrow(DType stored, String array, String offset) {
        VectorCode narrow = VectorCode.of(
                Weight.LOAD,
                "$T.fromArray($L, $L, $L)",
                JavaTypes.vector(stored),
                narrowSpecies(stored),
                array,
                offset);
        return VectorCode.of(
                Weight.CONVERSION,
                "(($T) $L.convertShape($T.$L2I, $L, 0))",
                JavaTypes.vector(DType.I32),
                narrow,
                OPERATORS,
                initial(stored),
                species(DType.I32));
    }

    /** Truncates 32-bit lanes to bytes or shorts. */
    VectorCode narrow(DType stored, Operand value) {
        return VectorCode.of(
                Weight.CONVERSION,
                "(($T) $L.convertShape($T.I2$L, $L, 0))",
                JavaTypes.vector(stored),
                value.code,
                OPERATORS,
                initial(stored),
                narrowSpecies(stored));
    }

    VectorCode loadMask(DType lanes, String array, String offset) {
        return VectorCode.of(Weight.LOAD, "$T.fromArray($L, $L, $L)", JavaTypes.MASK, species(lanes), array, offset);
    }

    public VectorCode intToFloat(Operand x) {
        return VectorCode.of(
                Weight.CONVERSION, "(($T) $L.convert($T.I2F, 0))", JavaTypes.vector(DType.F32), x.code, OPERATORS);
    }

    public VectorCode bitcast(Operand x, DType type) {
        return type.storageType() == x.lanes.storageType()
                ? x.code
                : VectorCode.of(Weight.REINTERPRETATION, "$L.reinterpretAs$Ls()", x.code, JavaTypes.capitalised(type));
    }

    VectorCode logic(Fn fn, List<Operand> masks) {
        Operand first = masks.get(0);
        return fn == Fn.NOT
                ? VectorCode.of(Weight.LOGIC, "$L.not()", first.code)
                : VectorCode.of(Weight.LOGIC, "$L.$L($L)", first.code, fn, maskFor(first.lanes, masks.get(1)));
    }

    /** Shifts by a count that is vector code or a number. */
    public VectorCode shift(Fn fn, DType type, Operand x, Object count) {
        String operator = fn == Fn.SHIFT_LEFT ? "LSHL" : type.isUnsigned() ? "LSHR" : "ASHR";
        return VectorCode.of(Weight.BY_OPERATOR, "$L.lanewise($T.$L, $L)", x.code, OPERATORS, operator, count);
    }

    /**
     * Prints a float maximum or minimum with a known number as two instructions, where the general one takes six. The comparison is
     * strict unless the bound is the zero that must win against the other.
     */
    VectorCode clamp(Fn fn, Operand x, Operand bound, double value) {
        boolean winsTies = Double.compare(value, fn == Fn.MAX ? 0.0 : -0.0) == 0;
        String beyond = (fn == Fn.MAX ? "L" : "G") + (winsTies ? "E" : "T");
        return VectorCode.of(Weight.BLEND, "$L.blend($L, $L)", x.code, bound.code, compare(beyond, x.code, bound.code));
    }

    public VectorCode apply(Fn fn, List<Operand> operands) {
        VectorCode x = operands.get(0).code;
        Operand last = operands.get(operands.size() - 1);
        return switch (fn) {
            case NEG, ABS, SQRT, NOT -> VectorCode.of(Weight.UNARY, "$L.$L()", x, fn);
            case ADD, SUB, MUL, DIV, MAX, MIN -> VectorCode.of(Weight.ARITHMETIC, "$L.$L($L)", x, fn, last.code);
            case AND, OR -> VectorCode.of(Weight.LOGIC, "$L.$L($L)", x, fn, last.code);
            case XOR -> VectorCode.of(Weight.BY_OPERATOR, "$L.lanewise($T.XOR, $L)", x, OPERATORS, last.code);
            case EQ, NE, LT, LE -> compare(fn.name(), x, last.code);
            case WHERE ->
                VectorCode.of(
                        Weight.BLEND,
                        "$L.blend($L, $L)",
                        last.code,
                        operands.get(1).code,
                        maskFor(last.lanes, operands.get(0)));
            case FMA -> multiplyAdd(operands.get(0), operands.get(1), last);
            default -> throw new IllegalArgumentException("vectors have no " + fn);
        };
    }

    /**
     * Prints {@code x * y + z}, rounded once where the processor can. A sum that a loop carries is best the receiver: JDK 17 learns an
     * argument's class from a check that it leaves for later in a long method, and then boxes it.
     */
    private VectorCode multiplyAdd(Operand x, Operand y, Operand z) {
        return target.fuses(x.lanes)
                ? VectorCode.of(Weight.ARITHMETIC, "$L.fma($L, $L)", x.code, y.code, z.code)
                : VectorCode.of(Weight.ARITHMETIC, "$L.add($L)", z.code, apply(Fn.MUL, List.of(x, y)));
    }

    private static VectorCode compare(String operator, VectorCode x, VectorCode y) {
        return VectorCode.of(Weight.COMPARISON, "$L.compare($T.$L, $L)", x, OPERATORS, operator, y);
    }

    /** Returns the mask as one for lanes of another type of the same width. */
    private VectorCode maskFor(DType lanes, Operand mask) {
        return lanes.storageType() == mask.lanes.storageType()
                ? mask.code
                : VectorCode.of(Weight.CLASS_OR_MASK_CAST, "$L.cast($L)", mask.code, species(lanes));
    }

    private CodeBlock narrowSpecies(DType stored) {
        return JavaTypes.species(stored, Math.max(Long.SIZE, target.lanes(DType.I32) * stored.bits()));
    }

    private static char initial(DType stored) {
        return JavaTypes.capitalised(stored).charAt(0);
    }
}
