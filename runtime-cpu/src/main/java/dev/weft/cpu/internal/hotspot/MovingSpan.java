package dev.weft.cpu.internal.hotspot;

import dev.weft.internal.backend.Lane;
import org.jspecify.annotations.Nullable;

/** A part of another buffer. Unlike a {@link Span} it changes, so that a loop walks through its rows without allocating. */
public final class MovingSpan implements Lane.Window {
    @Nullable
    Object array;

    int start;
    int length;

    @Override
    public void show(@Nullable Object buffer, long from, long count) {
        array = Span.arrayOf(buffer);
        start = Span.startOf(buffer) + (int) from;
        length = (int) count;
    }
}
