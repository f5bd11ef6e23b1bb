/** The {@code .weft} format: a graph as JSON, and its weights. */
@NullMarked
package dev.weft.internal.io.graph;

import org.jspecify.annotations.NullMarked;
