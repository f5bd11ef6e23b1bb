/** The Java processes that the harness starts. */
@NullMarked
package dev.weft.benchmarks.worker;

import org.jspecify.annotations.NullMarked;
