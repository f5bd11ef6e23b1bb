/** The arithmetic of products with block-quantised weights, in plain loops and through generated stages. */
@NullMarked
package dev.weft.cpu.internal.blocks;

import org.jspecify.annotations.NullMarked;
