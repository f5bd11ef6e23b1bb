/** The stages around a tokenizer's model: normalisers, pre-tokenizers and decoders. */
@NullMarked
package dev.weft.text.internal.stage;

import org.jspecify.annotations.NullMarked;
