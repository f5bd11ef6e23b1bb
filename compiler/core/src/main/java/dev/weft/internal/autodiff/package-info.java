/** Reverse-mode differentiation, which adds the nodes of a gradient to the graph that holds the loss. */
@NullMarked
package dev.weft.internal.autodiff;

import org.jspecify.annotations.NullMarked;
