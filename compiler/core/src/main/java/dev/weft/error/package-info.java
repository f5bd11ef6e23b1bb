/** The exceptions that Weft throws. */
@NullMarked
package dev.weft.error;

import org.jspecify.annotations.NullMarked;
