/** The CUDA driver's objects, through JCuda, with every return code checked. */
@NullMarked
package dev.weft.cuda.internal.driver;

import org.jspecify.annotations.NullMarked;
