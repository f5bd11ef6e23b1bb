package dev.weft.shape;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.size.Size;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The length of one axis: a number, a dynamic dimension that each run binds, or arithmetic on those.
 *
 * <p>The result of arithmetic takes whatever name the caller gives it: {@code Dim<Token> tokens = batch.times(length)}.
 *
 * @param <T> any type, which serves as the axis's name for javac
 */
@SuppressWarnings({
    "UnusedTypeParameter", // The name exists for javac alone.
    "InvalidBlockTag" // Javadoc allows @hidden on methods, but Error Prone does not.
})
public final class Dim<T> {
    private final Size size;
    private final @Nullable String name;

    private Dim(Size size, @Nullable String name) {
        this.size = size;
        this.name = name;
    }

    /** Returns a dimension of a fixed length. */
    public static <T> Dim<T> of(long length) {
        return of(Size.of(length));
    }

    /** Returns a dimension of a fixed length with a name, which {@code as} compares. */
    public static <T> Dim<T> of(String name, long length) {
        return new Dim<>(of(length).size, checked(name));
    }

    /**
     * Returns the dimension of a symbolic size.
     *
     * @hidden
     */
    @Internal
    public static <T> Dim<T> of(Size size) {
        if (size.isConstant() && size.constant() < 0) {
            throw new InvalidInputException("Dim: the length " + size + " is negative");
        }
        return new Dim<>(size, size.asSymbol().orElse(null));
    }

    /** Returns a dimension that each run binds, with no recompilation. Those of one name are one dimension. */
    public static <T> Dim<T> dynamic(String name) {
        return of(Size.symbol(checked(name)));
    }

    /** Tells whether the length is known only when a program runs. */
    public boolean isDynamic() {
        return !size.isConstant();
    }

    /** Returns the length of a dimension that is not {@linkplain #isDynamic() dynamic}. */
    public long length() {
        if (isDynamic()) {
            throw new InvalidInputException(
                    "length: " + this + " is known only when a program runs. Use Graph.size to compute with it.");
        }
        return size.constant();
    }

    /** Returns the name given to {@link #dynamic} or {@link #of(String, long)}. */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /**
     * Returns the symbolic size.
     *
     * @hidden
     */
    @Internal
    public Size size() {
        return size;
    }

    /** Returns the sum of the two lengths. */
    public <U> Dim<U> plus(Dim<?> other) {
        return of(size.plus(other.size));
    }

    /** Returns the sum of the two lengths. */
    public <U> Dim<U> plus(long other) {
        return of(size.plus(Size.of(other)));
    }

    /** Returns the difference of the two lengths. */
    public <U> Dim<U> minus(Dim<?> other) {
        return of(size.minus(other.size));
    }

    /** Returns the difference of the two lengths. */
    public <U> Dim<U> minus(long other) {
        return of(size.minus(Size.of(other)));
    }

    /** Returns the product of the two lengths. */
    public <U> Dim<U> times(Dim<?> other) {
        return of(size.times(other.size));
    }

    /** Returns the product of the two lengths. */
    public <U> Dim<U> times(long other) {
        return of(size.times(Size.of(other)));
    }

    /** Returns the quotient, rounded down. */
    public <U> Dim<U> floorDiv(Dim<?> other) {
        return of(size.floorDiv(divisor(other.size)));
    }

    /** Returns the quotient, rounded down. */
    public <U> Dim<U> floorDiv(long other) {
        return of(size.floorDiv(divisor(Size.of(other))));
    }

    /** Returns the remainder of {@code floorDiv}. */
    public <U> Dim<U> mod(Dim<?> other) {
        return of(size.mod(divisor(other.size)));
    }

    /** Returns the remainder of {@code floorDiv}. */
    public <U> Dim<U> mod(long other) {
        return of(size.mod(divisor(Size.of(other))));
    }

    /** Returns the smaller length. */
    public <U> Dim<U> min(Dim<?> other) {
        return of(size.min(other.size));
    }

    /** Returns the smaller length. */
    public <U> Dim<U> min(long other) {
        return of(size.min(Size.of(other)));
    }

    /** Returns the larger length. */
    public <U> Dim<U> max(Dim<?> other) {
        return of(size.max(other.size));
    }

    /** Returns the larger length. */
    public <U> Dim<U> max(long other) {
        return of(size.max(Size.of(other)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Dim<?> that && size.equals(that.size) && Objects.equals(name, that.name);
    }

    @Override
    public int hashCode() {
        return Objects.hash(size, name);
    }

    @Override
    public String toString() {
        return name == null || isDynamic() ? size.toString() : name + "=" + size;
    }

    private Size divisor(Size divisor) {
        if (divisor.is(0)) {
            throw new InvalidInputException("Dim: cannot divide " + this + " by 0");
        }
        return divisor;
    }

    private static String checked(String name) {
        if (name.isBlank()) {
            throw new InvalidInputException("Dim: the name is blank");
        }
        return name;
    }
}
