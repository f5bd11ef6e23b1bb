/** Symbolic sizes: integer expressions over dynamic dimensions. */
@NullMarked
package dev.weft.internal.size;

import org.jspecify.annotations.NullMarked;
