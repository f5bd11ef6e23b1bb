/** One use of each operation of the DSL, shared by the conformance suite, the fixtures and the table in the docs. */
@NullMarked
package dev.weft.conformance.catalog;

import org.jspecify.annotations.NullMarked;
