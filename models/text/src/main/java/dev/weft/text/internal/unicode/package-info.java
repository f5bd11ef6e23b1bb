/** Unicode properties and algorithms that give the same results on every JDK. */
@NullMarked
package dev.weft.text.internal.unicode;

import org.jspecify.annotations.NullMarked;
