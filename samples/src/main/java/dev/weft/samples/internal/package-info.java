/** What the samples share with each other and with the command line: options, and a training loop with its progress bar. */
@NullMarked
package dev.weft.samples.internal;

import org.jspecify.annotations.NullMarked;
