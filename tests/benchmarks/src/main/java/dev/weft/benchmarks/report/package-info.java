/** The recorded measurements, and the tables and chart made from them. */
@NullMarked
package dev.weft.benchmarks.report;

import org.jspecify.annotations.NullMarked;
