package dev.weft.internal.size;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.size.Size.Term;
import java.util.Arrays;
import java.util.List;

/**
 * Arithmetic on the terms of sizes, which keeps them in normal form and refuses to overflow. It is the first hot code of a JVM, and
 * works on arrays: with lists inlined into it, C2 spends 0.4 s on it while the loops of the first run wait.
 */
final class Terms {
    private Terms() {}

    static Term[] scaled(Term[] terms, long factor) {
        Term[] scaled = new Term[factor == 0 ? 0 : terms.length];
        for (int i = 0; i < scaled.length; i++) {
            scaled[i] = new Term(multiply(terms[i].coefficient(), factor), terms[i].factors());
        }
        return scaled;
    }

    /** Returns the terms of a product, which keep their order. */
    static Term[] product(Term[] terms, Term factor) {
        Term[] products = new Term[terms.length];
        for (int i = 0; i < products.length; i++) {
            products[i] = new Term(
                    multiply(terms[i].coefficient(), factor.coefficient()),
                    monomial(terms[i].factors(), factor.factors()));
        }
        return products;
    }

    private static List<Atom> monomial(List<Atom> left, List<Atom> right) {
        Atom[] atoms = new Atom[left.size() + right.size()];
        for (int i = 0, j = 0; i + j < atoms.length; ) {
            boolean fromLeft =
                    j == right.size() || (i < left.size() && left.get(i).compareTo(right.get(j)) < 0);
            atoms[i + j] = fromLeft ? left.get(i++) : right.get(j++);
        }
        return List.of(atoms);
    }

    /** Adds two sums in normal form. */
    static Term[] merge(Term[] left, Term[] right) {
        Term[] sum = new Term[left.length + right.length];
        int count = 0;
        int i = 0;
        int j = 0;
        while (i < left.length || j < right.length) {
            int order = i == left.length
                    ? 1
                    : j == right.length ? -1 : compareMonomials(left[i].factors(), right[j].factors());
            Term term = order <= 0 ? left[i++] : right[j++];
            if (order == 0) {
                term = new Term(add(term.coefficient(), right[j++].coefficient()), term.factors());
            }
            if (term.coefficient() != 0) {
                sum[count++] = term;
            }
        }
        return count == sum.length ? sum : Arrays.copyOf(sum, count);
    }

    /** Graded order: highest degree first. Long division needs an order that multiplication preserves. */
    static int compareMonomials(List<Atom> left, List<Atom> right) {
        return left.size() != right.size() ? Integer.compare(right.size(), left.size()) : compareLists(left, right);
    }

    static <T extends Comparable<T>> int compareLists(List<T> left, List<T> right) {
        for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
            int order = left.get(i).compareTo(right.get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(left.size(), right.size());
    }

    static long add(long left, long right) {
        try {
            return Math.addExact(left, right);
        } catch (ArithmeticException e) {
            throw new InvalidInputException("a size exceeds 64 bits: " + left + " + " + right, e);
        }
    }

    static long multiply(long left, long right) {
        try {
            return Math.multiplyExact(left, right);
        } catch (ArithmeticException e) {
            throw new InvalidInputException("a size exceeds 64 bits: " + left + " * " + right, e);
        }
    }
}
