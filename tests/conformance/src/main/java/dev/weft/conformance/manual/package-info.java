/** Runs the examples of the manual. */
@NullMarked
package dev.weft.conformance.manual;

import org.jspecify.annotations.NullMarked;
