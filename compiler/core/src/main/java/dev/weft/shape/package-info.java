/** Dimensions, shapes and constant axes. */
@NullMarked
package dev.weft.shape;

import org.jspecify.annotations.NullMarked;
