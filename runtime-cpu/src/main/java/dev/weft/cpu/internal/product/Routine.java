package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;

/**
 * Describes stateless generated code that products share. Equal descriptions stand for the same code.
 *
 * @param <T> the public interface that the code implements
 */
public interface Routine<T> {
    Class<T> type();

    /** Tells whether the target has the instructions that make the code worth generating. */
    boolean suits(Target target);

    /** Returns the race of the generated code against the plain loops that it is to replace. */
    Trial trial(T generated, Target target);
}
