/** Arrays, tables, quantities and JSON as text. */
@NullMarked
package dev.weft.cli.internal.text;

import org.jspecify.annotations.NullMarked;
