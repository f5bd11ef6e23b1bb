/**
 * Graphs, tensors and the programs compiled from them. Start with {@link dev.weft.Graph}.
 *
 * <p>Packages named {@code internal}, and members marked {@link dev.weft.internal.Internal}, may change in any release.
 */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
