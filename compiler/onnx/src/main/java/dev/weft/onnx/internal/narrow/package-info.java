/** Rewrites a model before it is lowered, so that codes of few bits keep their meaning and their size. */
@NullMarked
package dev.weft.onnx.internal.narrow;

import org.jspecify.annotations.NullMarked;
