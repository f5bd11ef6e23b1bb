/** Graphs, tensors and the programs compiled from them. */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
