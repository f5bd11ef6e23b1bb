package dev.weft.internal.size;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Atom.Compound;
import dev.weft.internal.size.Atom.Operator;
import dev.weft.internal.size.Atom.Symbol;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An integer known once the dynamic dimensions are bound: a polynomial over {@link Atom}s in normal form.
 *
 * <p>Equal sizes have equal values under every binding. Unequal ones may too; {@link Guard} covers that case.
 */
public final class Size implements Comparable<Size> {
    /** Nearly all sizes are small constants, so those exist once. */
    private static final int LEAST_CACHED = -2;

    private static final Size[] CACHED = new Size[130];

    static {
        for (int i = 0; i < CACHED.length; i++) {
            CACHED[i] = newConstant(LEAST_CACHED + i);
        }
    }

    public static final Size ZERO = of(0);
    public static final Size ONE = of(1);

    private final Term[] terms;
    private final int hash;
    private final boolean constant;

    /** The value, if the size is constant. */
    private final long value;

    /** A coefficient, never zero, times a sorted list of atoms. */
    public record Term(long coefficient, List<Atom> factors) implements Comparable<Term> {
        @Override
        public int compareTo(Term other) {
            int order = Terms.compareMonomials(factors, other.factors);
            return order != 0 ? order : Long.compare(coefficient, other.coefficient);
        }

        /** Returns this term alone. */
        public Size toSize() {
            return new Size(this);
        }
    }

    private Size(Term... terms) {
        this.terms = terms;
        this.constant = terms.length == 0 || terms[0].factors.isEmpty();
        this.value = constant && terms.length > 0 ? terms[0].coefficient : 0;
        this.hash = constant ? Long.hashCode(value) : Arrays.hashCode(terms);
    }

    public static Size of(long value) {
        return value >= LEAST_CACHED && value < LEAST_CACHED + CACHED.length
                ? CACHED[(int) value - LEAST_CACHED]
                : newConstant(value);
    }

    private static Size newConstant(long value) {
        return value == 0 ? new Size() : new Size(new Term(value, List.of()));
    }

    public static Size symbol(String name) {
        return of(new Symbol(name));
    }

    /** Returns a static shape. */
    public static List<Size> listOf(long... values) {
        List<Size> sizes = new ArrayList<>();
        for (long value : values) {
            sizes.add(of(value));
        }
        return List.copyOf(sizes);
    }

    public static Size product(Collection<Size> sizes) {
        Size product = sizes.contains(ZERO) ? ZERO : ONE;
        for (Size size : sizes) {
            product = product.times(size);
        }
        return product;
    }

    static Size of(Atom atom) {
        return new Term(1, List.of(atom)).toSize();
    }

    /** Returns the summands, highest degree first. */
    public List<Term> terms() {
        return List.of(terms);
    }

    public boolean isConstant() {
        return constant;
    }

    /** Tells whether this is the given constant. */
    public boolean is(long number) {
        return constant && value == number;
    }

    /** Returns the value of a size that {@linkplain #isConstant() is constant}. */
    public long constant() {
        if (!isConstant()) {
            throw new IllegalStateException("size " + this + " is dynamic");
        }
        return value;
    }

    /** Returns the dimension's name if this is one dynamic dimension and nothing else. */
    public Optional<String> asSymbol() {
        return asAtom() instanceof Symbol symbol ? Optional.of(symbol.name()) : Optional.empty();
    }

    public Size plus(long other) {
        return plus(of(other));
    }

    public Size plus(Size other) {
        if (other.is(0) || is(0)) {
            return is(0) ? other : this;
        }
        if (isConstant() && other.isConstant()) {
            return of(Terms.add(constant(), other.constant()));
        }
        return new Size(Terms.merge(terms, other.terms));
    }

    public Size minus(long other) {
        return minus(of(other));
    }

    public Size minus(Size other) {
        return plus(other.negate());
    }

    public Size negate() {
        return times(-1);
    }

    public Size times(long other) {
        return times(of(other));
    }

    public Size times(Size other) {
        if (is(1) || other.is(1)) {
            return is(1) ? other : this;
        }
        if (isConstant() && other.isConstant()) {
            return of(Terms.multiply(constant(), other.constant()));
        }
        if (constant || other.constant) {
            return new Size(constant ? Terms.scaled(other.terms, value) : Terms.scaled(terms, other.value));
        }
        Term[] sum = {};
        for (Term term : terms) {
            sum = Terms.merge(sum, Terms.product(other.terms, term));
        }
        return new Size(sum);
    }

    public Size floorDiv(long divisor) {
        return floorDiv(of(divisor));
    }

    /** Divides, rounding down. A factor common to both sides cancels, even one that may be zero. */
    public Size floorDiv(Size divisor) {
        if (divisor.is(0) || (isConstant() && divisor.isConstant())) {
            return divisor.is(0) ? ZERO : of(Math.floorDiv(constant(), divisor.constant()));
        }
        Optional<Size> exact = divideExactly(divisor);
        if (exact.isPresent()) {
            return exact.get();
        }
        if (!divisor.isConstant() || divisor.constant() < 0) {
            return of(new Compound(Operator.FLOOR_DIV, this, divisor));
        }
        Size rest = residue(divisor.constant());
        Size whole = minus(rest).divideExactly(divisor).orElseThrow();
        return rest.isConstant() ? whole : whole.plus(of(new Compound(Operator.FLOOR_DIV, rest, divisor)));
    }

    /** Divides by a positive number, rounding up. */
    public Size ceilDiv(long divisor) {
        return plus(divisor - 1).floorDiv(divisor);
    }

    public Size mod(long divisor) {
        return mod(of(divisor));
    }

    public Size mod(Size divisor) {
        if (isConstant() && divisor.isConstant()) {
            return of(Operator.MOD.apply(constant(), divisor.constant()));
        }
        if (divisor.is(0) || divideExactly(divisor).isPresent()) {
            return ZERO;
        }
        Size rest = divisor.isConstant() && divisor.constant() > 0 ? residue(divisor.constant()) : this;
        return rest.isConstant() && divisor.isConstant() ? rest : of(new Compound(Operator.MOD, rest, divisor));
    }

    public Size min(Size other) {
        if (isAtMost(other) || other.isAtMost(this)) {
            return isAtMost(other) ? this : other;
        }
        return commutative(Operator.MIN, other);
    }

    public Size max(Size other) {
        if (isAtMost(other) || other.isAtMost(this)) {
            return isAtMost(other) ? other : this;
        }
        return commutative(Operator.MAX, other);
    }

    /** Returns the polynomial that gives this one when multiplied by the divisor, if there is one. */
    public Optional<Size> divideExactly(Size divisor) {
        if (divisor.is(0)) {
            return Optional.empty();
        }
        if (constant && divisor.constant) {
            return value % divisor.value == 0 ? Optional.of(of(value / divisor.value)) : Optional.empty();
        }
        Term lead = divisor.terms[0];
        Size quotient = ZERO;
        Size rest = this;
        while (!rest.is(0)) {
            Term top = rest.terms[0];
            List<Atom> factors = new ArrayList<>(top.factors);
            if (top.coefficient % lead.coefficient != 0 || !Lists.all(lead.factors, factors::remove)) {
                return Optional.empty();
            }
            Size step = new Term(top.coefficient / lead.coefficient, List.copyOf(factors)).toSize();
            quotient = quotient.plus(step);
            rest = rest.minus(step.times(divisor));
        }
        return Optional.of(quotient);
    }

    /** Tells whether this is provably zero or more. False means unknown. */
    public boolean isNonNegative() {
        return isConstant() ? constant() >= 0 : SignProver.isNonNegative(this);
    }

    /** Tells whether this is provably no greater than the other. False means unknown. */
    public boolean isAtMost(Size other) {
        if (isConstant() && other.isConstant()) {
            return constant() <= other.constant();
        }
        // A bound such as Long.MAX_VALUE, which stands for "to the end", would overflow the difference.
        return !hasHugeCoefficient()
                && !other.hasHugeCoefficient()
                && other.minus(this).isNonNegative();
    }

    /** Tells whether the two provably differ under every binding. */
    public boolean differsFrom(Size other) {
        return !equals(other) && (plus(1).isAtMost(other) || other.plus(1).isAtMost(this));
    }

    /** Returns the value under a binding of the dynamic dimensions. */
    public long evaluate(ToLongFunction<String> bindings) {
        if (constant) {
            return value;
        }
        long sum = 0;
        for (Term term : terms) {
            long product = term.coefficient;
            // Each round of a loop comes here, and the JIT does not remove an iterator from recursive code.
            for (int i = 0; i < term.factors.size(); i++) {
                product = Terms.multiply(product, term.factors.get(i).evaluate(bindings));
            }
            sum = Terms.add(sum, product);
        }
        return sum;
    }

    /** Replaces each dynamic dimension by the size that the function gives for its name. */
    public Size substitute(Function<String, Size> replacement) {
        return substitute(replacement, Atom.Broadcast::of);
    }

    /** As {@link #substitute(Function)}, and also replaces each broadcast by what a function makes of its lengths. */
    public Size substitute(Function<String, Size> replacement, Function<List<Size>, Size> broadcast) {
        UnaryOperator<Size> within = operand -> operand.substitute(replacement, broadcast);
        Size sum = ZERO;
        for (Term term : terms) {
            Size product = of(term.coefficient);
            for (Atom factor : term.factors) {
                if (factor instanceof Compound c) {
                    product = product.times(c.operator().apply(within.apply(c.left()), within.apply(c.right())));
                } else if (factor instanceof Atom.Broadcast common) {
                    product = product.times(broadcast.apply(Lists.map(common.lengths(), within)));
                } else {
                    product = product.times(replacement.apply(((Symbol) factor).name()));
                }
            }
            sum = sum.plus(product);
        }
        return sum;
    }

    /** Returns the names of the dynamic dimensions in this size, sorted. */
    public Set<String> symbols() {
        Set<String> names = new TreeSet<>();
        for (Term term : terms) {
            for (Atom factor : term.factors) {
                if (factor instanceof Compound compound) {
                    names.addAll(compound.left().symbols());
                    names.addAll(compound.right().symbols());
                } else if (factor instanceof Atom.Broadcast common) {
                    common.lengths().forEach(length -> names.addAll(length.symbols()));
                } else {
                    names.add(((Symbol) factor).name());
                }
            }
        }
        return names;
    }

    /** Orders by structure, not by value. */
    @Override
    public int compareTo(Size other) {
        return Arrays.compare(terms, other.terms);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Size that
                && hash == that.hash
                && (constant ? that.is(value) : Arrays.equals(terms, that.terms));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Term term : terms) {
            boolean negative = term.coefficient < 0;
            text.append(text.isEmpty() ? (negative ? "-" : "") : (negative ? " - " : " + "));
            List<String> parts = new ArrayList<>();
            if (term.factors.isEmpty() || Math.abs(term.coefficient) != 1) {
                parts.add(Long.toUnsignedString(Math.abs(term.coefficient)));
            }
            term.factors.forEach(factor -> parts.add(factor.toString()));
            text.append(String.join("*", parts));
        }
        return terms.length == 0 ? "0" : text.toString();
    }

    @Nullable
    Atom asAtom() {
        boolean single = terms.length == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1;
        return single ? terms[0].factors.get(0) : null;
    }

    /** Tells whether this holds a number near the ends of 64 bits, which leaves no room for arithmetic. */
    public boolean hasHugeCoefficient() {
        for (Term term : terms) {
            if (term.coefficient > 1L << 61 || term.coefficient < -(1L << 61)) {
                return true;
            }
        }
        return false;
    }

    /** Returns this size with each coefficient reduced modulo a positive number. */
    private Size residue(long modulus) {
        return new Size(Arrays.stream(terms)
                .map(term -> new Term(Math.floorMod(term.coefficient, modulus), term.factors))
                .filter(term -> term.coefficient != 0)
                .toArray(Term[]::new));
    }

    private Size commutative(Operator operator, Size other) {
        return of(compareTo(other) < 0 ? new Compound(operator, this, other) : new Compound(operator, other, this));
    }
}
