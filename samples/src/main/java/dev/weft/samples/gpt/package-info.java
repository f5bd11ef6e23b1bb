/** Trains a character-level transformer on a text, and continues a prompt with a key-value cache. */
@NullMarked
package dev.weft.samples.gpt;

import org.jspecify.annotations.NullMarked;
