/** Turns a decoder's logits into tokens, and tokens into text. */
@NullMarked
package dev.weft.text.internal.generation;

import org.jspecify.annotations.NullMarked;
