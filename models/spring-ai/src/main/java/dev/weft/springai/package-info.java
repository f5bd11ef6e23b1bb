/** Weft's text models behind the interfaces of Spring AI, and their auto-configuration. */
@NullMarked
package dev.weft.springai;

import org.jspecify.annotations.NullMarked;
