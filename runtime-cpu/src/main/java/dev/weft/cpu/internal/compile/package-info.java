/** Turns generated source into loaded classes. */
@NullMarked
package dev.weft.cpu.internal.compile;

import org.jspecify.annotations.NullMarked;
