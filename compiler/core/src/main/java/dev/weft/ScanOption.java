package dev.weft;

/** A variant of a scan such as {@code cumsum}. The two may be combined. */
public enum ScanOption {
    /** Each result leaves out its own element, so the first is the identity: 0 for a sum, 1 for a product. */
    EXCLUSIVE,
    /** The scan runs from the last element to the first. */
    REVERSE
}
