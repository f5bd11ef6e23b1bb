/** Takes text out of a model before it is lowered: strings become codes, and what reads characters becomes a step on the host. */
@NullMarked
package dev.weft.onnx.internal.text;

import org.jspecify.annotations.NullMarked;
