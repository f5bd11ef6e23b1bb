/** Generates the typed tensors, whose overloads are too many to write by hand. */
@NullMarked
package dev.weft.typegen;

import org.jspecify.annotations.NullMarked;
