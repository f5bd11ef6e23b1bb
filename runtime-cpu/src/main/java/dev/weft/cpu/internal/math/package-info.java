/** Elementary functions, spelled out in operations that have vector instructions. */
@NullMarked
package dev.weft.cpu.internal.math;

import org.jspecify.annotations.NullMarked;
