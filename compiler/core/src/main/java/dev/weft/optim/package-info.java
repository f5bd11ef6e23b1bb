/** Optimisers, whose updates compile into the training step, and checkpoints. */
@NullMarked
package dev.weft.optim;

import org.jspecify.annotations.NullMarked;
