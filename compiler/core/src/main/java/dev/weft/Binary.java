package dev.weft;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Elementwise;

/** The operations on pairs of elements: the name that errors use, and the primitive behind it. */
enum Binary {
    ADD("add", Fn.ADD),
    SUB("sub", Fn.SUB),
    MUL("mul", Fn.MUL),
    DIV("div", Fn.DIV),
    FLOOR_DIV("floorDiv", Fn.FLOOR_DIV),
    MOD("mod", Fn.MOD),
    POW("pow", Fn.POW),
    MAXIMUM("maximum", Fn.MAX),
    MINIMUM("minimum", Fn.MIN),
    EQ("eq", Fn.EQ),
    NE("ne", Fn.NE),
    LT("lt", Fn.LT),
    LE("le", Fn.LE),
    GT("gt", Fn.LT, true),
    GE("ge", Fn.LE, true),
    AND("and", Fn.AND),
    OR("or", Fn.OR),
    XOR("xor", Fn.XOR),
    SHIFT_LEFT("shiftLeft", Fn.SHIFT_LEFT),
    SHIFT_RIGHT("shiftRight", Fn.SHIFT_RIGHT),
    RSUB("rsub", Fn.SUB, true),
    RDIV("rdiv", Fn.DIV, true),
    TO_COMPLEX("toComplex", Fn.COMPLEX);

    private final String label;
    private final Fn fn;
    private final boolean swapsOperands;

    Binary(String label, Fn fn) {
        this(label, fn, false);
    }

    Binary(String label, Fn fn, boolean swapsOperands) {
        this.label = label;
        this.fn = fn;
        this.swapsOperands = swapsOperands;
    }

    Node apply(GraphBuilder builder, Node left, Node right) {
        return swapsOperands
                ? Elementwise.binary(builder, label, fn, right, left)
                : Elementwise.binary(builder, label, fn, left, right);
    }

    @Override
    public String toString() {
        return label;
    }
}
