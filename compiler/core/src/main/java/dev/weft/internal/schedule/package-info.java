/** Fusion: turns a graph into an ordered list of kernel launches. */
@NullMarked
package dev.weft.internal.schedule;

import org.jspecify.annotations.NullMarked;
