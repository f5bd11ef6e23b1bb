package dev.weft.shape;

/** The name of an axis whose origin the types cannot follow. Give it a real name again with {@code as}. */
public final class Unnamed {
    private Unnamed() {}
}
