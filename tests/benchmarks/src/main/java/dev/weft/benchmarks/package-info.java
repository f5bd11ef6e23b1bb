/** Times Weft beside ONNX Runtime and PyTorch, each in a process of its own, in turns. */
@NullMarked
package dev.weft.benchmarks;

import org.jspecify.annotations.NullMarked;
