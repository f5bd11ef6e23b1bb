/** The importer's stages, from a parsed model to a graph or a template. */
@NullMarked
package dev.weft.onnx.internal;

import org.jspecify.annotations.NullMarked;
