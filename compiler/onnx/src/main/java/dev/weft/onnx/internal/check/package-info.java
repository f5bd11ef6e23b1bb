/** Runs test cases in the layout of ONNX's operator tests. */
@NullMarked
package dev.weft.onnx.internal.check;

import org.jspecify.annotations.NullMarked;
