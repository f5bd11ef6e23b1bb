/** The CUDA backend: device buffers, compiled kernels and their launches. */
@NullMarked
package dev.weft.cuda.internal;

import org.jspecify.annotations.NullMarked;
