/** Rewrites expressions into the types and operations that the JVM has. */
@NullMarked
package dev.weft.cpu.internal.lower;

import org.jspecify.annotations.NullMarked;
