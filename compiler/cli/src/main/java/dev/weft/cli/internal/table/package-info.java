/** Runs a program on each row of a table, a batch at a time. */
@NullMarked
package dev.weft.cli.internal.table;

import org.jspecify.annotations.NullMarked;
