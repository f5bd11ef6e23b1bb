/** CUDA C to machine code: NVRTC, and a cache of its output on disk. */
@NullMarked
package dev.weft.cuda.internal.nvrtc;

import org.jspecify.annotations.NullMarked;
