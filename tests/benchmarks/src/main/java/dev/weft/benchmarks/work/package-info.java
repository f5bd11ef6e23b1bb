/** What is timed: the rows of the table, each for Weft and for ONNX Runtime. */
@NullMarked
package dev.weft.benchmarks.work;

import org.jspecify.annotations.NullMarked;
