/** Works out which values a backend may give, so that any graph can be compared without a chosen tolerance. */
@NullMarked
package dev.weft.conformance.bounds;

import org.jspecify.annotations.NullMarked;
