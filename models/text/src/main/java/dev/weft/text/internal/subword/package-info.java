/** Vocabularies, and the algorithms that cut a word into their tokens. */
@NullMarked
package dev.weft.text.internal.subword;

import org.jspecify.annotations.NullMarked;
