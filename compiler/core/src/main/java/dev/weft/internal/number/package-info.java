/** Number formats that Java lacks. */
@NullMarked
package dev.weft.internal.number;

import org.jspecify.annotations.NullMarked;
