/** Programs to read, run and copy, one to a package. */
@NullMarked
package dev.weft.samples;

import org.jspecify.annotations.NullMarked;
