/** Tokenizers, and pretrained models that take text, read from their files as they are published. */
@NullMarked
package dev.weft.text;

import org.jspecify.annotations.NullMarked;
