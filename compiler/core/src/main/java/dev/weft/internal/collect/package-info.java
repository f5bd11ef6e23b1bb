/** Small operations on collections. */
@NullMarked
package dev.weft.internal.collect;

import org.jspecify.annotations.NullMarked;
