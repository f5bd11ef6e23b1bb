/**
 * Translates graphs into ONNX. Each class of forms spells one family of primitives, in operators and types for which ONNX
 * Runtime has a kernel on the CPU.
 */
@NullMarked
package dev.weft.onnx.internal.export;

import org.jspecify.annotations.NullMarked;
