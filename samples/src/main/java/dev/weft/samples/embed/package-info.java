/** Sentence embeddings from a BERT-style ONNX model, with the tokenizer in plain Java. */
@NullMarked
package dev.weft.samples.embed;

import org.jspecify.annotations.NullMarked;
