/** What runs generated kernels, and what they call. */
@NullMarked
package dev.weft.cpu.internal.launch;

import org.jspecify.annotations.NullMarked;
