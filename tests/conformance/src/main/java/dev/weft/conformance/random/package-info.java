/** Draws graphs of primitives at random, checks a backend on them, and shrinks those that fail. */
@NullMarked
package dev.weft.conformance.random;

import org.jspecify.annotations.NullMarked;
