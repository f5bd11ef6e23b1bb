/** The networks that turn tokens into states and logits: five architectures in the typed DSL, and any in an ONNX file. */
@NullMarked
package dev.weft.text.internal.encoder;

import org.jspecify.annotations.NullMarked;
