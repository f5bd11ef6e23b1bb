package dev.weft.text;

import dev.weft.error.BadRequestException;
import java.util.Arrays;

/** Which of two texts loses tokens when they are too long together. */
public enum Truncation {
    /** The longer one, until both are equally long, and then both. */
    LONGEST_FIRST,

    /** The first one. */
    ONLY_FIRST,

    /** The second one, as suits a question with a passage. */
    ONLY_SECOND;

    /** Returns how many tokens to keep of one text or two, which have room for so many together. */
    int[] kept(int[] lengths, int room) {
        int excess = Arrays.stream(lengths).sum() - room;
        int[] kept = lengths.clone();
        if (excess <= 0) {
            return kept;
        }
        if (this == LONGEST_FIRST && lengths.length == 2) {
            int shorter = lengths[0] > lengths[1] ? 1 : 0;
            kept[shorter] = Math.min(lengths[shorter], room / 2);
            kept[1 - shorter] = room - kept[shorter];
            return kept;
        }
        int cut = this == ONLY_SECOND ? 1 : 0;
        if (cut >= lengths.length || (this != LONGEST_FIRST && lengths[cut] <= excess)) {
            throw new BadRequestException("truncation " + this + " cannot fit texts of " + Arrays.toString(lengths)
                    + " tokens into " + room + ". Use LONGEST_FIRST, or allow more tokens.");
        }
        kept[cut] -= excess;
        return kept;
    }
}
