/** Reads GGUF, the file format of llama.cpp. */
@NullMarked
package dev.weft.text.internal.gguf;

import org.jspecify.annotations.NullMarked;
