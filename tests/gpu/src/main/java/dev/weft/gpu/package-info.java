/** Workloads and a benchmark for the bundle that runs on a GPU host. */
@NullMarked
package dev.weft.gpu;

import org.jspecify.annotations.NullMarked;
