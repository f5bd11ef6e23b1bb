/** Layers of neural networks, with PyTorch's parameter names and layouts. Losses are in {@link dev.weft.Losses}. */
@NullMarked
package dev.weft.nn;

import org.jspecify.annotations.NullMarked;
