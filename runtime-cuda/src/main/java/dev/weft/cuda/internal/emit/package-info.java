/** Kernels to CUDA C. Nothing here needs a GPU or a native library. */
@NullMarked
package dev.weft.cuda.internal.emit;

import org.jspecify.annotations.NullMarked;
