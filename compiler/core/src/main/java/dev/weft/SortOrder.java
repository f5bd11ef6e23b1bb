package dev.weft;

/** The direction of a sort. In both, equal elements keep their order and NaN counts as the largest value. */
public enum SortOrder {
    ASCENDING,
    DESCENDING
}
