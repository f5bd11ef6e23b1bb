/** What runs on Spark's executors, and the conversions between rows and arrays. */
@NullMarked
package dev.weft.spark.internal;

import org.jspecify.annotations.NullMarked;
