/** The operations of the DSL, as compositions of the primitives. */
@NullMarked
package dev.weft.internal.ops;

import org.jspecify.annotations.NullMarked;
