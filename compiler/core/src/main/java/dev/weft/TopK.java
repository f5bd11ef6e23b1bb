package dev.weft;

/**
 * The elements that {@code topK} chose, in order.
 *
 * @param <T> the tensors' type
 * @param values the elements
 * @param indices the i64 position that each had along the axis
 */
public record TopK<T extends AbstractTensor<T>>(T values, T indices) {}
