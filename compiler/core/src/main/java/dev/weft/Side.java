package dev.weft;

/** Where {@code searchSorted} puts a value among those that equal it. */
public enum Side {
    /** Before them. */
    LEFT,
    /** After them. */
    RIGHT
}
