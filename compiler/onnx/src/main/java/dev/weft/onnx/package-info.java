/** Loads ONNX models as Weft graphs. */
@NullMarked
package dev.weft.onnx;

import org.jspecify.annotations.NullMarked;
