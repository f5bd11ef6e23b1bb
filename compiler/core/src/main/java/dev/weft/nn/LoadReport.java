package dev.weft.nn;

import java.util.Collection;
import java.util.List;

/**
 * What {@link Layer#loadPart} left out. Each list is sorted.
 *
 * @param missing the layer's names for which there was no value
 * @param unexpected the values' names that the layer does not have
 * @param misshapen the names whose value had another shape, as a head for other labels does
 */
public record LoadReport(List<String> missing, List<String> unexpected, List<String> misshapen) {
    private static final int MOST_SHOWN = 8;

    /** Lists names for a message, which a large model must not flood. */
    static String some(Collection<String> names) {
        return names.stream().limit(MOST_SHOWN).toList()
                + (names.size() > MOST_SHOWN ? " and " + (names.size() - MOST_SHOWN) + " more" : "");
    }
}
