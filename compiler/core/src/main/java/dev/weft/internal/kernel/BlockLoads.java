package dev.weft.internal.kernel;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.array.DType;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;

/** Spells out the load of one value of a block-quantised weight, so that a kernel of any shape can read its packed form. */
public final class BlockLoads {
    private final Exprs exprs;
    private final BlockScheme scheme;
    private final Buffer words;
    private final List<Index> guards;

    /** The int that has the first word of the value's group. */
    private final Index group;

    /** Where the value's row has its word in each int: 0 or 16. */
    private final Expr half;

    private final Index inGroup;

    private BlockLoads(Exprs exprs, BlockLayout layout, int slot, Index position, List<Index> guards) {
        this.exprs = exprs;
        this.scheme = layout.scheme();
        this.words = new Buffer(slot, DType.I32);
        this.guards = guards;
        Index row = position.floorDiv(Size.of(layout.depth()));
        Index column = position.mod(Size.of(layout.depth()));
        this.group = row.floorDiv(Size.of(PANEL_ROWS))
                .times(Size.of(layout.panelInts()))
                .plus(column.floorDiv(Size.of(scheme.groupLength())).times(Size.of(layout.groupInts())))
                .plus(row.mod(Size.of(LINE_INTS)))
                .plus(Size.of(BlockLayout.FIRST));
        this.half = exprs.position(
                DType.I32, row.floorDiv(Size.of(LINE_INTS)).mod(Size.of(2)).times(Size.of(WORD_BITS)));
        this.inGroup = column.mod(Size.of(scheme.groupLength()));
    }

    /** Returns the kernel that takes, in each of these slots, the i32 words of a weight in place of its f32 values. */
    public static Kernel decode(Kernel kernel, Map<Integer, BlockLayout> layouts) {
        Rewriter rewriter = new Rewriter(new Exprs()) {
            @Override
            protected Expr expression(Expr expr, List<Expr> operands) {
                if (expr.form() instanceof Form.Load load) {
                    int slot = load.buffer().slot();
                    BlockLayout layout = layouts.get(slot);
                    if (layout != null) {
                        List<Index> guards =
                                load.guards().stream().map(this::rewrite).toList();
                        return new BlockLoads(exprs, layout, slot, rewrite(load.index()), guards).value();
                    }
                }
                return super.expression(expr, operands);
            }
        };
        return rewriter.rewrite(kernel, kernel.nests());
    }

    private Expr value() {
        Expr code = field(inGroup, scheme.codeBits(), scheme.codeBit(0), scheme.codeBits(), scheme.hasSignedCodes());
        Expr steps = scheme.zero() == 0 ? code : exprs.apply(Fn.SUB, code, integer(scheme.zero()));
        Expr shifted = exprs.cast(steps, DType.F32);
        if (scheme.hasShifts()) {
            shifted = exprs.apply(Fn.ADD, shifted, real(scheme.scaleBits(), scheme.shiftBits()));
        }
        Expr value = exprs.apply(Fn.MUL, ofBlock(real(0, scheme.scaleBits()), 0), shifted);
        if (scheme.hasMinima()) {
            value = exprs.apply(Fn.ADD, value, ofBlock(real(scheme.scaleBits(), WORD_BITS), scheme.factorBits()));
        }
        // Words of zeros may decode to a negative zero, and a load whose guard fails must give a positive one.
        for (Index guard : guards) {
            value = exprs.where(exprs.holds(guard), value, exprs.constant(DType.F32, 0));
        }
        return value;
    }

    /** Returns the f16 or f32 at a place in the group. */
    private Expr real(int bit, int width) {
        Index first = Index.of(Size.of(bit / WORD_BITS));
        return width == WORD_BITS
                ? exprs.cast(exprs.bitcast(exprs.cast(word(first), DType.I16), DType.F16), DType.F32)
                : exprs.bitcast(twoWords(first), DType.F32);
    }

    /** Returns the block's scale or minimum, given its group's, and where its factor is among the block's. */
    private Expr ofBlock(Expr ofGroup, int factorOffset) {
        if (!scheme.hasFactors()) {
            return ofGroup;
        }
        Expr factor = field(
                inGroup.floorDiv(Size.of(scheme.blockLength())),
                scheme.blockFactorBits(),
                scheme.factorBit(0) + factorOffset,
                scheme.factorBits(),
                scheme.hasSignedFactors());
        return exprs.apply(Fn.MUL, ofGroup, exprs.cast(factor, DType.F32));
    }

    /** Returns one of a series of fields, which start so many bits apart. */
    private Expr field(Index number, int pitch, int firstBit, int width, boolean signed) {
        Index bit = number.times(Size.of(pitch)).plus(Size.of(firstBit));
        Index first = bit.floorDiv(Size.of(WORD_BITS));
        Expr bits = WORD_BITS % pitch == 0 ? word(first) : twoWords(first);
        Expr atBottom = exprs.apply(Fn.SHIFT_RIGHT, bits, exprs.position(DType.I32, bit.mod(Size.of(WORD_BITS))));
        if (!signed) {
            return exprs.apply(Fn.AND, atBottom, integer((1 << width) - 1));
        }
        Expr above = integer(Integer.SIZE - width);
        return exprs.apply(Fn.SHIFT_RIGHT, exprs.apply(Fn.SHIFT_LEFT, atBottom, above), above);
    }

    private Expr twoWords(Index first) {
        Expr next = exprs.apply(Fn.SHIFT_LEFT, word(first.plus(Size.ONE)), integer(WORD_BITS));
        return exprs.apply(Fn.OR, exprs.apply(Fn.AND, word(first), integer(0xffff)), next);
    }

    /** Returns an int whose low half is a word of the group. */
    private Expr word(Index number) {
        Expr both = exprs.load(words, group.plus(number.times(Size.of(LINE_INTS))), guards);
        return exprs.apply(Fn.SHIFT_RIGHT, both, half);
    }

    private Expr integer(long value) {
        return exprs.constant(DType.I32, value);
    }
}
