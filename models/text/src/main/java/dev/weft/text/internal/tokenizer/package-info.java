/** A tokenizer's stages joined into one, and the readers of the files that describe them. */
@NullMarked
package dev.weft.text.internal.tokenizer;

import org.jspecify.annotations.NullMarked;
