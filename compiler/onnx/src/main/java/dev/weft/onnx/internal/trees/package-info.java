/** Turns the attributes of tree ensembles into forests. */
@NullMarked
package dev.weft.onnx.internal.trees;

import org.jspecify.annotations.NullMarked;
