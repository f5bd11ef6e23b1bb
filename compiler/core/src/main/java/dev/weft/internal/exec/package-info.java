/** Runs a schedule on a backend: the launch order, the memory plan, state and the checks around each run. */
@NullMarked
package dev.weft.internal.exec;

import org.jspecify.annotations.NullMarked;
