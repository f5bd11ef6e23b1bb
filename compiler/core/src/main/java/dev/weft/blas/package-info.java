/** BLAS routines that run at once, with no graph in sight, on arrays that can have a copy on each device. */
@NullMarked
package dev.weft.blas;

import org.jspecify.annotations.NullMarked;
