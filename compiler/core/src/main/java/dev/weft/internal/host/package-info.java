/** What a run does with text, on the host, before and after its numeric graph. */
@NullMarked
package dev.weft.internal.host;

import org.jspecify.annotations.NullMarked;
