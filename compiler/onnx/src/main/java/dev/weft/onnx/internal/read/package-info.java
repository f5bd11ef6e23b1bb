/** Parses ONNX's protobuf files and loads their weights. */
@NullMarked
package dev.weft.onnx.internal.read;

import org.jspecify.annotations.NullMarked;
