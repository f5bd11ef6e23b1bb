/** Functions from graph to graph that take a recorded graph to the primitives that the scheduler fuses. */
@NullMarked
package dev.weft.internal.pass;

import org.jspecify.annotations.NullMarked;
