/** What the training samples share: the loop with its schedule and checkpoints, its options and its progress bar. */
@NullMarked
package dev.weft.samples.training;

import org.jspecify.annotations.NullMarked;
