/** The commands of the weft tool, one class each, and the options that they share. */
@NullMarked
package dev.weft.cli.internal;

import org.jspecify.annotations.NullMarked;
