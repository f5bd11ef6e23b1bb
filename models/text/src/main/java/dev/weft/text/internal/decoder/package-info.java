/** The decoder-only transformer, and how each family's files configure it. */
@NullMarked
package dev.weft.text.internal.decoder;

import org.jspecify.annotations.NullMarked;
