package dev.weft;

/**
 * The distinct elements of a tensor, in ascending order. Only what is used is computed.
 *
 * @param <V> the type of the vectors that have an element for each distinct one
 * @param <S> the type of the tensor
 * @param values the distinct elements, with one NaN for all
 * @param indices the i64 position at which each first occurs, in row-major order
 * @param inverse for each element of the tensor, its i64 position among the values
 * @param counts how often each occurs, as i64
 */
public record Unique<V extends AbstractTensor<V>, S extends AbstractTensor<S>>(
        V values, V indices, S inverse, V counts) {}
