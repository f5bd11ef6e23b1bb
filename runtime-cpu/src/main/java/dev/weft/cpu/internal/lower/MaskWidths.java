package dev.weft.cpu.internal.lower;

import dev.weft.array.DType;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import java.util.HashMap;
import java.util.Map;

/** Tells how wide the lanes are that a boolean is computed in. A vector mask serves only lanes of its own width. */
public final class MaskWidths {
    /** The width of booleans that come from memory or from indices, which can be read at any width. */
    public static final int ANY = 0;

    private final Map<Expr, Integer> known = new HashMap<>();

    /** Returns 32, 64 or {@link #ANY}. Operands should have been asked about first, which keeps this shallow. */
    public int of(Expr condition) {
        Integer width = known.get(condition);
        if (width == null) {
            width = compute(condition);
            known.put(condition, width);
        }
        return width;
    }

    private int compute(Expr condition) {
        if (condition.tag() != Form.Tag.APPLY) {
            return ANY;
        }
        if (condition.operand(0).dtype() != DType.BOOL) {
            return condition.operand(0).dtype().bits();
        }
        return condition.operands().stream().mapToInt(this::of).reduce(Integer.SIZE, Math::max);
    }
}
