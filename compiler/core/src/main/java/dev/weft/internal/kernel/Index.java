package dev.weft.internal.kernel;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Part.Division;
import dev.weft.internal.kernel.Part.Lookup;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An integer position within a kernel: a size plus a sum of {@link Part}s, each weighted by a size. Immutable. */
public final class Index {
    public static final Index ZERO = of(Size.ZERO);

    private final Map<Part, Size> terms;
    private final Size offset;
    private final int divisions;

    /** Found when it is first asked for, as most indices are only steps to another. */
    private int hash;

    /** Takes terms that nothing can change. */
    Index(Map<Part, Size> terms, Size offset) {
        this.terms = terms;
        this.offset = offset;
        int count = 0;
        for (Part part : terms.keySet()) {
            count += part instanceof Division division ? 1 + division.dividend().divisions : 0;
        }
        this.divisions = count;
    }

    public static Index of(Size offset) {
        return new Index(Map.of(), offset);
    }

    /** Returns the part as an index; a loop of one iteration is 0. */
    public static Index of(Part part) {
        return part instanceof Var loop && loop.extent().is(1) ? ZERO : new Index(Map.of(part, Size.ONE), Size.ZERO);
    }

    public static List<Index> listOf(List<Var> loops) {
        return Lists.map(loops, Index::of);
    }

    /** Returns each part with its weight, which is never zero. */
    public Map<Part, Size> terms() {
        return terms;
    }

    public Size offset() {
        return offset;
    }

    /** Returns the weight of a part in the outermost sum, or zero. */
    public Size weight(Part part) {
        return terms.getOrDefault(part, Size.ZERO);
    }

    /** Returns the number of quotients and remainders at any depth: a measure of the cost of evaluating this. */
    public int divisions() {
        return divisions;
    }

    public Index plus(Size other) {
        return other.is(0) ? this : new Index(terms, offset.plus(other));
    }

    public Index plus(Index other) {
        if (other.terms.isEmpty() || terms.isEmpty()) {
            return terms.isEmpty() ? other.plus(offset) : plus(other.offset);
        }
        return new IndexSum(Size.ZERO).add(this, Size.ONE).add(other, Size.ONE).toIndex();
    }

    public Index minus(Index other) {
        return plus(other.negate());
    }

    public Index negate() {
        return times(Size.of(-1));
    }

    public Index times(Size factor) {
        if (factor.is(0) || factor.is(1)) {
            return factor.is(0) ? ZERO : this;
        }
        return new IndexSum(Size.ZERO).add(this, factor).toIndex();
    }

    /** Divides by a positive size, rounding down. */
    public Index floorDiv(Size divisor) {
        return IndexSimplifier.quotient(this, divisor);
    }

    /** Returns the remainder that goes with {@link #floorDiv}. */
    public Index mod(Size divisor) {
        return IndexSimplifier.remainder(this, divisor);
    }

    /** Tells whether this is provably zero or more throughout its loops. */
    public boolean isNonNegative() {
        Size least = IndexBounds.least(this);
        return least != null && least.isNonNegative();
    }

    /** Tells whether this is provably below the limit throughout its loops. */
    public boolean isBelow(Size limit) {
        Size greatest = IndexBounds.greatest(this);
        return greatest != null && greatest.plus(1).isAtMost(limit);
    }

    /** Returns the variables and lookups at any depth of division. It does not look inside lookups. */
    public List<Part> leaves() {
        List<Part> leaves = new ArrayList<>();
        for (Part part : terms.keySet()) {
            if (part instanceof Division division) {
                leaves.addAll(division.dividend().leaves());
            } else {
                leaves.add(part);
            }
        }
        return leaves;
    }

    /** Returns the positions that this index looks up. */
    public List<Expr> lookups() {
        List<Expr> positions = new ArrayList<>();
        for (Part leaf : leaves()) {
            if (leaf instanceof Lookup lookup) {
                positions.add(lookup.position());
            }
        }
        return positions;
    }

    /** Tells whether any of the {@linkplain #leaves() leaves} passes the test. */
    public boolean hasLeaf(Predicate<Part> test) {
        for (Part part : terms.keySet()) {
            if (part instanceof Division division ? division.dividend().hasLeaf(test) : test.test(part)) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether the loop occurs in no division, so that its {@link #weight} is all of its effect. */
    public boolean isAffineIn(Var loop) {
        return terms.keySet().stream()
                .noneMatch(part ->
                        part instanceof Division division && division.dividend().hasLeaf(loop::equals));
    }

    /** Tells whether no weight, offset or divisor in this index is dynamic. */
    public boolean isStatic() {
        return offset.isConstant()
                && terms.entrySet().stream()
                        .allMatch(term -> term.getValue().isConstant()
                                && (!(term.getKey() instanceof Division division)
                                        || (division.divisor().isConstant()
                                                && division.dividend().isStatic())));
    }

    /** Returns this index and every dividend within it. */
    public List<Index> withDividends() {
        List<Index> all = new ArrayList<>(List.of(this));
        for (Part part : terms.keySet()) {
            if (part instanceof Division division) {
                all.addAll(division.dividend().withDividends());
            }
        }
        return all;
    }

    /** Replaces the variables that the map has, and simplifies. */
    public Index substitute(Map<Var, Index> replacements) {
        return rebuild(
                leaf -> leaf instanceof Var loop ? replacements.getOrDefault(loop, of(leaf)) : of(leaf),
                UnaryOperator.identity());
    }

    /** Replaces every {@link Var} and {@link Lookup} and every size, and simplifies. */
    public Index rebuild(Function<Part, Index> leaves, UnaryOperator<Size> sizes) {
        IndexSum sum = new IndexSum(sizes.apply(offset));
        for (Map.Entry<Part, Size> term : terms.entrySet()) {
            Index value;
            if (term.getKey() instanceof Division division) {
                Index dividend = division.dividend().rebuild(leaves, sizes);
                Size divisor = sizes.apply(division.divisor());
                value = division.remainder() ? dividend.mod(divisor) : dividend.floorDiv(divisor);
            } else {
                value = leaves.apply(term.getKey());
            }
            sum.add(value, sizes.apply(term.getValue()));
        }
        return IndexSimplifier.recombine(sum.toIndex());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Index that
                && hashCode() == that.hashCode()
                && offset.equals(that.offset)
                && terms.equals(that.terms);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = 31 * terms.hashCode() + offset.hashCode();
        }
        return hash;
    }

    @Override
    public String toString() {
        List<String> summands = new ArrayList<>();
        terms.forEach(
                (part, weight) -> summands.add(weight.is(1) ? part.toString() : "(" + weight + ")*[" + part + "]"));
        if (!offset.is(0) || summands.isEmpty()) {
            summands.add(offset.toString());
        }
        return String.join(" + ", summands);
    }
}
