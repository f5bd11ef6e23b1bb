/** Number formats that Java lacks, and numbers as bytes. */
@NullMarked
package dev.weft.internal.number;

import org.jspecify.annotations.NullMarked;
