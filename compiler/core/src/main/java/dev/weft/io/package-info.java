/** Reading and writing graphs and arrays. */
@NullMarked
package dev.weft.io;

import org.jspecify.annotations.NullMarked;
