/** Holds an ONNX model that is being made, and writes it as protobuf. */
@NullMarked
package dev.weft.onnx.internal.write;

import org.jspecify.annotations.NullMarked;
