/** The slow, obvious interpreter that defines each primitive and is the oracle of the tests. */
@NullMarked
package dev.weft.internal.reference;

import org.jspecify.annotations.NullMarked;
