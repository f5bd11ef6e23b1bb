/** Tables of numbers as people and spreadsheets save them. */
@NullMarked
package dev.weft.internal.io.csv;

import org.jspecify.annotations.NullMarked;
