/** What an operator's lowering works with: its operands, its attributes and the values known at compile time. */
@NullMarked
package dev.weft.onnx.internal.lower;

import org.jspecify.annotations.NullMarked;
