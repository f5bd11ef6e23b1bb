package dev.weft.internal.pass;

import dev.weft.internal.graph.Node;

/** The real and imaginary parts of a complex tensor. */
record Parts(Node re, Node im) {}
