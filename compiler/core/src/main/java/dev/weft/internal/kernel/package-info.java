/** Target-neutral kernels: loop shapes over scalar and index expressions. */
@NullMarked
package dev.weft.internal.kernel;

import org.jspecify.annotations.NullMarked;
