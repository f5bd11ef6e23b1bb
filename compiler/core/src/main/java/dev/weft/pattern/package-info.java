/** Regular expressions that come with a model, matched in time that is linear in the text. */
@NullMarked
package dev.weft.pattern;

import org.jspecify.annotations.NullMarked;
