/** The launches of sorting, searching, Fourier transforms and the other routines. */
@NullMarked
package dev.weft.cuda.internal.routine;

import org.jspecify.annotations.NullMarked;
