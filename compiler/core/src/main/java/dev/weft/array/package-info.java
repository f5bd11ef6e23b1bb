/** Element types and dense arrays: the values that go into a program and come out of it. */
@NullMarked
package dev.weft.array;

import org.jspecify.annotations.NullMarked;
