/** Output that fits a JSON schema: the schema becomes a grammar of bytes, and the grammar says which tokens may come next. */
@NullMarked
package dev.weft.text.internal.schema;

import org.jspecify.annotations.NullMarked;
