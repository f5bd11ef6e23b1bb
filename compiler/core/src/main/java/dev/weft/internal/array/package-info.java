/** The elements of host arrays as doubles and longs, whatever their type. */
@NullMarked
package dev.weft.internal.array;

import org.jspecify.annotations.NullMarked;
