/** One emitter per kernel shape, which puts the outer loops around sweeps. */
@NullMarked
package dev.weft.cpu.internal.emit;

import org.jspecify.annotations.NullMarked;
