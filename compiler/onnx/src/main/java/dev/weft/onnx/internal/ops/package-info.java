/** The operators, one class per family, lowered to Weft's primitives. */
@NullMarked
package dev.weft.onnx.internal.ops;

import org.jspecify.annotations.NullMarked;
