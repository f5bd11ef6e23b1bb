/** Gradients against finite differences, and training against PyTorch, for any device. */
@NullMarked
package dev.weft.conformance.training;

import org.jspecify.annotations.NullMarked;
