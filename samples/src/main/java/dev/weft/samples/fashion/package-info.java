/** Trains a small convolutional network on Fashion-MNIST, and runs one that is already trained. */
@NullMarked
package dev.weft.samples.fashion;

import org.jspecify.annotations.NullMarked;
