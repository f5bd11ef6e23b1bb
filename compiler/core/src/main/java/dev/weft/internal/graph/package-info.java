/** The graph of primitives: nodes, shape inference and the verifier. */
@NullMarked
package dev.weft.internal.graph;

import org.jspecify.annotations.NullMarked;
