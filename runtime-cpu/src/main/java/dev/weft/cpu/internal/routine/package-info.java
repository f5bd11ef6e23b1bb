/** Sorting, searching, Fourier transforms and the other routines, as plain Java that needs no tiers. */
@NullMarked
package dev.weft.cpu.internal.routine;

import org.jspecify.annotations.NullMarked;
