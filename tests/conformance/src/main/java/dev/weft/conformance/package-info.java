/** The conformance suite: abstract JUnit classes that a runtime's tests extend with its device. */
@NullMarked
package dev.weft.conformance;

import org.jspecify.annotations.NullMarked;
