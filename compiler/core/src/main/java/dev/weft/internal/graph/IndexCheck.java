package dev.weft.internal.graph;

import dev.weft.internal.size.Size;

/**
 * Demands that every element of {@code indices} lies in {@code [-bound, bound)}.
 *
 * <p>Checks are roots of the graph, so a bad index fails the run even where passes drop or mask the value it selects.
 * Kernels clamp their indices and so cannot fail themselves.
 *
 * @param operation the name for the error message
 */
public record IndexCheck(Node indices, Size bound, String operation) {}
