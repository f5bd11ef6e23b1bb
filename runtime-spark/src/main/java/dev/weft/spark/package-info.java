/** Scoring and data-parallel training on Apache Spark. */
@NullMarked
package dev.weft.spark;

import org.jspecify.annotations.NullMarked;
