/** Models as the Hugging Face hub lays them out: finding the folder, and reading its settings and weights. */
@NullMarked
package dev.weft.text.internal.folder;

import org.jspecify.annotations.NullMarked;
