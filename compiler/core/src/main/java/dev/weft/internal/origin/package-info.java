/** Where in a user's program or model each node comes from, for messages. None of it reaches a kernel or a file. */
@NullMarked
package dev.weft.internal.origin;

import org.jspecify.annotations.NullMarked;
