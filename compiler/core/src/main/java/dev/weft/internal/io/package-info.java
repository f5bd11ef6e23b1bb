/** The binary array formats, and what all readers and writers share: limits, zip, JSON and atomic replacement. */
@NullMarked
package dev.weft.internal.io;

import org.jspecify.annotations.NullMarked;
