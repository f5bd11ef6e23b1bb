/** Option prices from one fused kernel, beside a plain Java loop. */
@NullMarked
package dev.weft.samples.blackscholes;

import org.jspecify.annotations.NullMarked;
