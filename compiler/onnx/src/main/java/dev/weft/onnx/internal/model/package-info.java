/** An ONNX model as plain data, and the limits on it. */
@NullMarked
package dev.weft.onnx.internal.model;

import org.jspecify.annotations.NullMarked;
