/** The CPU runtime: compiles kernels to Java classes and launches them on a pool of threads. */
@NullMarked
package dev.weft.cpu.internal;

import org.jspecify.annotations.NullMarked;
