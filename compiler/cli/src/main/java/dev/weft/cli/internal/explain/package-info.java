/** What the compiler did with a graph, as text, as JSON and as a page. */
@NullMarked
package dev.weft.cli.internal.explain;

import org.jspecify.annotations.NullMarked;
