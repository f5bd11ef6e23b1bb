/** Records a small network and saves it as a .weft file. */
@NullMarked
package dev.weft.samples.savegraph;

import org.jspecify.annotations.NullMarked;
