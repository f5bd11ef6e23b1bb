package dev.weft.text.internal.generation;

import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Passes text on as it comes, up to the first stop string. What may be the start of one waits until that is decided. */
public final class StoppableText {
    private final List<String> stops;
    private final Consumer<String> listener;
    private final StringBuilder text = new StringBuilder();

    /** The characters that spell special tokens, which stop strings see and nobody else. */
    private final BitSet hidden = new BitSet();

    private int passedOn;
    private boolean stopped;

    public StoppableText(List<String> stops, Consumer<String> listener) {
        this.stops = stops;
        this.listener = listener;
    }

    public void add(String piece) {
        if (stopped) {
            return;
        }
        text.append(piece);
        OptionalInt firstStop = stops.stream()
                .mapToInt(stop -> text.indexOf(stop, passedOn))
                .filter(start -> start >= 0)
                .min();
        if (firstStop.isPresent()) {
            text.setLength(firstStop.getAsInt());
            stopped = true;
            return;
        }
        int undecided = passedOn;
        while (undecided < text.length() && !beginsAStop(text.substring(undecided))) {
            undecided++;
        }
        passOn(undecided);
    }

    /** Adds the spelling of a special token, which is no part of the text, if a stop string has it. */
    public void addHidden(String spelling) {
        if (!stopped && stops.stream().anyMatch(stop -> stop.contains(spelling))) {
            hidden.set(text.length(), text.length() + spelling.length());
            add(spelling);
        }
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Passes on what has waited, and returns the whole text. */
    public String finish() {
        passOn(text.length());
        return shown(0, text.length());
    }

    private boolean beginsAStop(String end) {
        return stops.stream().anyMatch(stop -> stop.startsWith(end));
    }

    private void passOn(int end) {
        String piece = shown(passedOn, end);
        passedOn = end;
        if (!piece.isEmpty()) {
            listener.accept(piece);
        }
    }

    private String shown(int start, int end) {
        StringBuilder shown = new StringBuilder();
        for (int i = hidden.nextClearBit(start); i < end; i = hidden.nextClearBit(i + 1)) {
            shown.append(text.charAt(i));
        }
        return shown.toString();
    }
}
