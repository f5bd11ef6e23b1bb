/** Walks rows down decision trees, many walks at a time and with no branch that depends on a row. */
@NullMarked
package dev.weft.cpu.internal.forest;

import org.jspecify.annotations.NullMarked;
