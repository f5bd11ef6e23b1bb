package dev.weft.internal.schedule;

import java.util.List;

/** One entry of a schedule. */
public sealed interface Work permits Step, ControlStep {
    /** Returns every value that it reads or writes. */
    List<Value> buffers();

    List<Value> reads();

    List<Value> writes();
}
