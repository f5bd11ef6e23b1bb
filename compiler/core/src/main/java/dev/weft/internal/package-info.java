/** Weft's implementation. Nothing in or below this package is offered to applications. */
@NullMarked
package dev.weft.internal;

import org.jspecify.annotations.NullMarked;
