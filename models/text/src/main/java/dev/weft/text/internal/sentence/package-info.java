/** What sentence-transformers does around an encoder: prompts, pooling, and the modules that follow it. */
@NullMarked
package dev.weft.text.internal.sentence;

import org.jspecify.annotations.NullMarked;
